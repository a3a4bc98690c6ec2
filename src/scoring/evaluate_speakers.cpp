#include <iomanip>

#include "base/error.hpp"
#include "formats/json.hpp"
#include "formats/tables.hpp"
#include "pinna/evaluation.hpp"
#include "scoring/matching.hpp"
#include "scoring/results.hpp"
#include "scoring/rttm.hpp"
#include "scoring/turn_files.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace {

// Reduces each row to its file's stem, which is all that identifies a recording in RTTM.
void name_as_in_rttm(scoring::TurnFile& file) {
  if (file.is_rttm) return;
  for (ManifestRow& row : file.rows)
    row = {.file = scoring::rttm_name(formats::recording_name(row.file))};
}

formats::Json errors_json(const SpeakerErrors& errors) {
  return {{"der", errors.rate()},
          {"missed", errors.missed},
          {"false_alarm", errors.false_alarm},
          {"confusion", errors.confusion},
          {"speech", errors.speech}};
}

std::string errors_text(const SpeakerErrors& errors) {
  return concat(std::fixed, std::setprecision(2), "DER ", 100 * errors.rate(), "% of ",
                errors.speech, " s: ", errors.missed, " missed, ", errors.false_alarm,
                " false alarm, ", errors.confusion, " confused\n");
}

}  // namespace

SpeakerEvaluation evaluate_speakers(const std::filesystem::path& results,
                                    const std::filesystem::path& reference, double collar,
                                    const ManifestOptions& reading) try {
  scoring::TurnFile truth = scoring::read_reference_turns(reference, reading);
  scoring::TurnFile hypothesis = scoring::read_hypothesis_turns(results);
  if (truth.rows.empty())
    fail(ErrorCode::invalid_argument, reference.string(), " has no turns to compare with");
  if (truth.is_rttm || hypothesis.is_rttm) {
    name_as_in_rttm(truth);
    name_as_in_rttm(hypothesis);
  }
  const auto matches = scoring::match_results(truth.rows, hypothesis.rows);
  SpeakerEvaluation evaluation;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const std::string& name = truth.rows[i].id.empty() ? truth.rows[i].file : truth.rows[i].id;
    if (matches[i] == nullptr)
      evaluation.missing.push_back(name);
    else if (hypothesis.incomplete.contains(matches[i] - hypothesis.rows.data()))
      evaluation.incomplete.push_back(name);
    const SpeakerErrors errors = score_turns(
        truth.turns[i],
        matches[i] != nullptr
            ? std::span<const Turn>(hypothesis.turns[matches[i] - hypothesis.rows.data()])
            : std::span<const Turn>(),
        collar);
    for (const auto kind : {&SpeakerErrors::missed, &SpeakerErrors::false_alarm,
                            &SpeakerErrors::confusion, &SpeakerErrors::speech}) {
      evaluation.errors.*kind += errors.*kind;
    }
    evaluation.recordings.emplace_back(name, errors);
  }
  return evaluation;
} catch (...) {
  throw current_error();
}

std::string render(Format format, const SpeakerEvaluation& evaluation) {
  formats::Json json = errors_json(evaluation.errors);
  json["missing_rows"] = evaluation.missing;
  json["incomplete_rows"] = evaluation.incomplete;
  std::string text = errors_text(evaluation.errors);
  if (!evaluation.missing.empty())
    text +=
        "no result, and counted as missed: " + text::on_one_line(join(evaluation.missing)) + '\n';
  text += scoring::report_incomplete(evaluation.incomplete);
  for (const auto& [name, errors] : evaluation.recordings) {
    json["recordings"].emplace_back(errors_json(errors))["name"] = name;
    if (evaluation.recordings.size() > 1)
      text += concat("  ", text::on_one_line(name), "  ", errors_text(errors));
  }
  return format == Format::txt ? text : scoring::json_report(format, json);
}

}  // namespace pinna
