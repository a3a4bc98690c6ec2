#include "scoring/matching.hpp"

#include <unordered_map>

#include "manifest/key.hpp"

namespace pinna::scoring {
namespace {

// Computes the string by which rows are matched. An empty label matches nothing.
using Label = std::string (*)(const ManifestRow&);

std::string at_offset(const std::string& name, const ManifestRow& row) {
  const double offset = row.may_be_cut ? 0 : row.offset.value_or(0);  // As the result records it.
  return name.empty() ? "" : manifest::in_milliseconds(offset) + ' ' + name;
}

class Matcher {
 public:
  Matcher(std::span<const ManifestRow> rows, std::span<const ManifestRow> results)
      : matches(rows.size()), rows_(rows), results_(results), is_used_(results.size()) {}

  void match_by(Label label, bool only_unique = false) {
    std::unordered_map<std::string, Bucket> buckets;
    for (std::size_t i = results_.size(); i-- > 0;) {
      if (!is_used_[i] || only_unique) buckets[label(results_[i])].results.push_back(i);
    }
    buckets.erase("");
    if (buckets.empty()) return;
    for (std::size_t i = 0; only_unique && i < rows_.size(); ++i) ++buckets[label(rows_[i])].rows;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const auto found = matches[i] == nullptr ? buckets.find(label(rows_[i])) : buckets.end();
      if (found == buckets.end()) continue;
      auto& [results, rows] = found->second;
      if (results.empty() || is_used_[results.back()]) continue;
      if (only_unique && (results.size() > 1 || rows > 1)) continue;
      matches[i] = &results_[results.back()];
      is_used_[results.back()] = true;
      results.pop_back();
    }
  }

  std::vector<const ManifestRow*> matches;

 private:
  struct Bucket {
    std::vector<std::size_t> results;
    std::size_t rows = 0;
  };

  std::span<const ManifestRow> rows_;
  std::span<const ManifestRow> results_;
  std::vector<bool> is_used_;
};

}  // namespace

std::vector<const ManifestRow*> match_results(std::span<const ManifestRow> rows,
                                              std::span<const ManifestRow> results) {
  Matcher matcher(rows, results);
  matcher.match_by(
      [](const ManifestRow& row) { return row.key == 0 ? "" : std::to_string(row.key); });
  matcher.match_by([](const ManifestRow& row) {
    return row.id.empty() ? "" : row.id + '\n' + at_offset(row.file, row);
  });
  matcher.match_by([](const ManifestRow& row) { return row.id; }, true);
  matcher.match_by([](const ManifestRow& row) {
    return row.path.empty() ? "" : at_offset(absolute(row.path).lexically_normal(), row);
  });
  matcher.match_by([](const ManifestRow& row) { return at_offset(row.file, row); });
  matcher.match_by([](const ManifestRow& row) { return at_offset(row.path.filename(), row); },
                   true);
  return std::move(matcher.matches);
}

}  // namespace pinna::scoring
