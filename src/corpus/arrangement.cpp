#include "corpus/arrangement.hpp"

#include <map>

#include "base/error.hpp"
#include "corpus/result_line.hpp"

namespace pinna::corpus {
namespace {

// A group of rows with the same key, which differ only in the user's own fields. Any line with that
// key has the right transcript for all of them.
struct SameKeyRows {
  std::vector<ManifestRow> rows;
  std::vector<std::size_t> places;  // Indices in the order: the rows', then any unclaimed lines'.

  // Gives each row the line written for it, or else a spare line rewritten with the row's fields.
  void assign_lines(Order& order, Rewritten& rewritten, LineTexts& text_of) const {
    std::multimap<std::string, const StoredLine*> free;
    for (const std::size_t place : places) {
      free.emplace(row_part(text_of(*order[place])), order[place]);
      order[place] = nullptr;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string part = row_part(rows[i]);
      if (const auto own = free.lower_bound(part); own != free.end() && own->first == part) {
        order[places[i]] = free.extract(own).mapped();
      }
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
      const StoredLine*& line = order[places[i]];
      if (line != nullptr) continue;
      line = free.extract(free.begin()).mapped();
      if (i < rows.size()) rewritten[line] = for_row(text_of(*line), rows[i]);
    }
  }
};

}  // namespace

Arrangement::Arrangement(const std::filesystem::path& manifest, const ManifestOptions& reading,
                         Shard shard, const ResultIndex& results, const Heartbeat& heartbeat) {
  constexpr std::size_t kNamed = 3;
  Claims claims(results);
  ManifestReader reader(manifest, {}, reading);
  std::map<std::uint64_t, SameKeyRows> same_key_rows;
  order.reserve(results.lines.size());
  for (std::size_t count = 1; const auto row = reader.next(); ++count) {
    if (count % 4096 == 0) heartbeat();
    if (!belongs_to(*row, shard)) continue;
    if (const StoredLine* line = claims.take(row->key)) {
      if (results.count(row->key) > 1) {
        same_key_rows[row->key].rows.push_back(*row);
        same_key_rows[row->key].places.push_back(order.size());
      }
      order.push_back(line);
      ++(line->outcome == Outcome::failed ? failed : done);
      incomplete += line->outcome == Outcome::incomplete ? 1 : 0;
    } else if (++missing <= kNamed) {
      first_missing.push_back(row->line > 0 ? concat("line ", row->line) : row->file);
    }
  }
  for (const auto& [line, is_duplicate] : claims.leftovers()) {
    if (line->outcome == Outcome::failed || (is_duplicate && line->outcome == Outcome::incomplete))
      continue;
    if (is_duplicate) same_key_rows[line->key].places.push_back(order.size());
    order.push_back(line);
    ++unclaimed;
    duplicates += is_duplicate ? 1 : 0;
  }
  LineTexts text_of(results);
  for (const auto& [key, group] : same_key_rows) group.assign_lines(order, rewritten, text_of);
  warnings = reader.warnings();
  std::ranges::sort(std::span(order).last(unclaimed), {}, [](const StoredLine* line) {
    return std::pair(std::uint32_t{line->file}, line->offset);
  });
}

void check_different_files(const std::filesystem::path& manifest,
                           const std::filesystem::path& output) {
  if (std::error_code absent; !equivalent(manifest, output, absent)) return;
  fail(ErrorCode::invalid_argument, output.string(), " is the manifest; choose another output");
}

void write_lines(const ResultIndex& results, const Order& order, const Rewritten& rewritten,
                 const StateFolder& state, const Heartbeat& heartbeat) {
  constexpr std::size_t kBlockBytes = 1 << 20;
  const auto fill = [&](const File& file) {
    LineTexts text_of(results);
    std::string block;
    for (const StoredLine* line : order) {
      const auto anew = rewritten.find(line);
      block += anew != rewritten.end() ? anew->second : text_of(*line) + '\n';
      if (block.size() < kBlockBytes) continue;
      file.write(std::exchange(block, {}));
      heartbeat();
    }
    file.write(block);
  };
  replace_file(state.output(), fill, state.fresh_temporary());
}

}  // namespace pinna::corpus
