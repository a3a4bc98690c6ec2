#include <algorithm>

#include "base/line_reader.hpp"
#include "base/log.hpp"
#include "manifest/fields.hpp"
#include "manifest/key.hpp"
#include "scoring/error_counts.hpp"
#include "scoring/matching.hpp"
#include "scoring/results.hpp"

namespace pinna {
namespace scoring {
namespace {

struct Results {
  std::vector<ManifestRow> rows;
  std::vector<bool> are_incomplete;
};

Results read_results(const std::filesystem::path& path, Evaluation& evaluation) {
  LineReader lines = result_lines(path);
  Results results;
  while (const auto line = lines.next()) {
    if (trim(*line).empty()) continue;
    try {
      const manifest::Fields json = manifest::parse_object(*line);
      results.rows.push_back(parse_result(json));
      results.are_incomplete.push_back(is_incomplete(json));
    } catch (const Error& error) {
      log(LogLevel::warning, path.string(), ", line ", lines.line(), ": ", error.what());
      ++evaluation.unreadable;
    }
  }
  return results;
}

// The row's value for the grouping field. Manifests have several names for the language field, so
// "language" uses the parsed value.
std::string group_of(const ManifestRow& row, const std::string& field) {
  if (field.empty()) return "";
  if (field == "language" && !row.language.empty()) return row.language;
  if (field == "language" && !row.locale.empty()) return row.locale;
  const auto value = manifest::parse_object(row.fields).value(field, manifest::Fields(""));
  return value.is_string() ? value.get<std::string>() : value.dump();
}

// Each returned row's `fields` is replaced by the name of its group.
std::vector<ManifestRow> read_reference(const std::filesystem::path& path,
                                        const EvaluationOptions& options, Evaluation& evaluation) {
  std::vector<ManifestRow> rows;
  std::vector<std::string> faults;
  ManifestReader reader(path, {}, options.reading);
  while (auto row = reader.next()) {
    if (row->text) {
      row->fields = group_of(*row, options.by);
      rows.push_back(std::move(*row));
    } else {
      faults.push_back(row->fault
                           ? row->fault->what()
                           : concat(path.string(), ", line ", row->line, ": it has no text"));
    }
  }
  if (rows.empty()) {
    fail(ErrorCode::invalid_argument, path.string(),
         R"( has no rows with a "text" to compare with)");
  }
  if (!options.by.empty() && std::ranges::all_of(rows, &std::string::empty, &ManifestRow::fields))
    fail(ErrorCode::invalid_argument, "no row has the field \"", options.by, '"');
  for (const std::string& fault : faults) log(LogLevel::warning, fault);
  evaluation.unreadable += faults.size();
  return rows;
}

void add(ErrorCounts& total, const ErrorCounts& more) {
  total.substitutions += more.substitutions;
  total.deletions += more.deletions;
  total.insertions += more.insertions;
  total.length += more.length;
}

void keep_if_among_worst(std::vector<ScoredRow>& worst, ScoredRow row, std::size_t most) {
  if (row.words.errors() == 0) return;
  const auto place = std::ranges::upper_bound(worst, row.words.errors(), std::greater(),
                                              [](const auto& kept) { return kept.words.errors(); });
  worst.insert(place, std::move(row));
  if (worst.size() > most) worst.pop_back();
}

}  // namespace
}  // namespace scoring

Evaluation evaluate(const std::filesystem::path& results, const std::filesystem::path& reference,
                    const EvaluationOptions& options) try {
  Evaluation evaluation;
  const auto rows = scoring::read_reference(reference, options, evaluation);
  const auto [hypothesis, are_incomplete] = scoring::read_results(results, evaluation);
  const auto matches = scoring::match_results(rows, hypothesis);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const ManifestRow* result = matches[i];
    const std::string truth = normalize(rows[i].text.value_or(""), options.normalizer);
    const std::string text =
        result != nullptr ? normalize(result->text.value_or(""), options.normalizer) : "";
    ScoredRow row = scoring::score_words(truth, text, options.normalizer);
    row.name = rows[i].id.empty() ? rows[i].file : rows[i].id;
    scoring::add(evaluation.words, row.words);
    const ErrorCounts characters = scoring::score_characters(truth, text);
    scoring::add(evaluation.characters, characters);
    if (!options.by.empty()) {
      ScoredGroup& group = evaluation.groups[rows[i].fields];
      ++group.rows;
      scoring::add(group.words, row.words);
      scoring::add(group.characters, characters);
    }
    if (result != nullptr && result->text) {
      if (are_incomplete[result - hypothesis.data()]) evaluation.incomplete.push_back(row.name);
      scoring::keep_if_among_worst(evaluation.worst, std::move(row), options.worst);
    } else {
      (result == nullptr ? evaluation.missing : evaluation.failed).push_back(std::move(row.name));
    }
  }
  evaluation.rows = rows.size();
  evaluation.unmatched = hypothesis.size() - (rows.size() - evaluation.missing.size());
  return evaluation;
} catch (...) {
  throw current_error();
}

}  // namespace pinna
