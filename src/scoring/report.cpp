#include <iomanip>

#include "base/error.hpp"
#include "formats/json.hpp"
#include "pinna/evaluation.hpp"
#include "scoring/results.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace scoring {
namespace {

using formats::Json;

Json counts_json(const ErrorCounts& counts) {
  return {{"errors", counts.errors()},
          {"substitutions", counts.substitutions},
          {"deletions", counts.deletions},
          {"insertions", counts.insertions},
          {"length", counts.length}};
}

Json evaluation_json(const Evaluation& evaluation) {
  Json json{{"wer", evaluation.words.rate()},
            {"cer", evaluation.characters.rate()},
            {"words", counts_json(evaluation.words)},
            {"characters", counts_json(evaluation.characters)},
            {"rows", evaluation.rows},
            {"missing", evaluation.missing.size()},
            {"failed", evaluation.failed.size()},
            {"incomplete", evaluation.incomplete.size()},
            {"unmatched", evaluation.unmatched},
            {"unreadable", evaluation.unreadable},
            {"missing_rows", evaluation.missing},
            {"failed_rows", evaluation.failed},
            {"incomplete_rows", evaluation.incomplete},
            {"worst", Json::array()}};
  for (const ScoredRow& row : evaluation.worst) {
    Json pairs = Json::array();
    for (const auto& [said, hypothesis] : row.alignment)
      pairs.push_back(Json::array({said, hypothesis}));
    json["worst"].push_back(
        {{"name", row.name}, {"words", counts_json(row.words)}, {"alignment", std::move(pairs)}});
  }
  // Append directly, since inserting by name would search all earlier members each time.
  Json::object_t groups;
  groups.reserve(evaluation.groups.size());
  for (const auto& [name, group] : evaluation.groups) {
    groups.emplace_back(name, Json{{"wer", group.words.rate()},
                                   {"cer", group.characters.rate()},
                                   {"rows", group.rows},
                                   {"words", counts_json(group.words)},
                                   {"characters", counts_json(group.characters)}});
  }
  if (!groups.empty()) json["groups"] = std::move(groups);
  return json;
}

std::string counts_text(const ErrorCounts& counts, const char* unit) {
  return concat(std::fixed, std::setprecision(2), 100 * counts.rate(), "% of ", counts.length, ' ',
                unit, ": ", counts.substitutions, " substituted, ", counts.deletions, " deleted, ",
                counts.insertions, " inserted\n");
}

std::string lost_rows(const std::vector<std::string>& names, const char* cause) {
  if (names.empty()) return {};
  return concat(names.size(), ' ', cause, ", and counted as deleted: ", first_few_names(names),
                '\n');
}

// Lines without errors are elided, since a row may hold hours of speech.
std::string aligned_text(const std::vector<AlignedWord>& words) {
  constexpr int kLineWidth = 90;
  std::string text;
  for (auto word = words.begin(); word != words.end();) {
    std::array<std::string, 3> lines{"  said  ", "  heard ", "        "};
    for (int used = 0; word != words.end() && used < kLineWidth; ++word) {
      const auto& [said, hypothesis] = *word;
      const int width = std::max({text::display_width(said), text::display_width(hypothesis), 1});
      const auto padded = [&](const std::string& cell, char filler) {
        return cell + std::string(width - text::display_width(cell), filler) + ' ';
      };
      const char* mark = said.empty() ? "I" : (hypothesis.empty() ? "D" : "S");
      lines[0] += padded(said, said.empty() ? '*' : ' ');
      lines[1] += padded(hypothesis, hypothesis.empty() ? '*' : ' ');
      lines[2] += padded(said == hypothesis ? "" : mark, ' ');
      used += width + 1;
    }
    if (trim(lines[2]).empty()) {
      if (!text.ends_with("  ...\n")) text += "  ...\n";
      continue;
    }
    for (const auto& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string evaluation_text(const Evaluation& evaluation) {
  std::string text =
      concat("WER ", counts_text(evaluation.words, "words"), "CER ",
             counts_text(evaluation.characters, "characters"), evaluation.rows, " rows\n",
             lost_rows(evaluation.missing, "missing"), lost_rows(evaluation.failed, "failed"),
             report_incomplete(evaluation.incomplete));
  if (evaluation.unmatched > 0) text += concat(evaluation.unmatched, " results of no row\n");
  if (evaluation.unreadable > 0) text += concat(evaluation.unreadable, " unreadable lines\n");
  for (const auto& [name, group] : evaluation.groups) {
    text += concat(std::fixed, std::setprecision(2), "  ",
                   name.empty() ? "(none)" : text::on_one_line(name), ": WER ",
                   100 * group.words.rate(), "%, CER ", 100 * group.characters.rate(), "%, ",
                   group.rows, " rows\n");
  }
  for (const ScoredRow& row : evaluation.worst) {
    text += concat('\n', text::on_one_line(row.name), "  ", counts_text(row.words, "words"),
                   aligned_text(row.alignment));
  }
  return text;
}

}  // namespace
}  // namespace scoring

std::string render(Format format, const Evaluation& evaluation) {
  return format == Format::txt ? scoring::evaluation_text(evaluation)
                               : scoring::json_report(format, scoring::evaluation_json(evaluation));
}

}  // namespace pinna
