// Scoring against a reference: word, character and diarization error rates.

#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/export.hpp"
#include "pinna/formats.hpp"
#include "pinna/manifest.hpp"

namespace pinna {

enum class Normalizer {
  none,     ///< Only normalises white space.
  basic,    ///< Also removes letter case and punctuation.
  english,  ///< Also standardises numbers, titles and contractions, and removes fillers.
};

/// Returns the enumerator's name.
PINNA_API std::string_view to_string(Normalizer normalizer) noexcept;

/// Returns `text` in the form in which it is scored.
PINNA_API std::string normalize(std::string_view text, Normalizer normalizer);

struct ErrorCounts {
  std::size_t substitutions = 0;
  std::size_t deletions = 0;
  std::size_t insertions = 0;
  std::size_t length = 0;  ///< The reference's length, in words or characters.

  [[nodiscard]] std::size_t errors() const { return substitutions + deletions + insertions; }
  /// The error rate, as a fraction. With an empty reference, it is the number of errors.
  [[nodiscard]] double rate() const {
    return static_cast<double>(errors()) / static_cast<double>(length > 0 ? length : 1);
  }
};

/// A reference word and its hypothesis word. `heard` is empty for a deletion, and `reference` for
/// an insertion.
struct AlignedWord {
  std::string reference;
  std::string heard;
};

struct ScoredRow {
  std::string name;  ///< The row's id, or its file if it has no id.
  ErrorCounts words;
  std::vector<AlignedWord> alignment;
};

struct ScoredGroup {
  std::size_t rows = 0;
  ErrorCounts words;
  ErrorCounts characters;
};

struct Evaluation {
  std::size_t rows = 0;              ///< Reference rows, including missing and failed ones.
  std::vector<std::string> missing;  ///< Rows with no result. Their words count as deletions.
  std::vector<std::string> failed;   ///< Rows whose result is an error. Also all deletions.
  std::size_t unmatched = 0;         ///< Results that match no reference row.
  std::size_t unreadable = 0;        ///< Unusable lines in either file. Each is logged.
  ErrorCounts words;
  ErrorCounts characters;
  std::vector<ScoredRow> worst;  ///< The rows with the most word errors, worst first.
  std::map<std::string, ScoredGroup> groups = {};  ///< Keyed by the value of the field `by`.
  /// Rows whose result is not `complete`. Their partial text is scored.
  std::vector<std::string> incomplete = {};
};

struct EvaluationOptions {
  Normalizer normalizer = Normalizer::basic;
  /// How many rows to keep in `Evaluation::worst`.
  std::size_t worst = 5;
  ManifestOptions reading = {};  ///< How to read the reference. It should match the job's.
  /// A field of the reference, such as "language", to group the scores by.
  std::string by = {};
};

/// Scores `results`, the JSON Lines of a `BatchJob` or `Format::jsonl`, against a manifest with
/// reference text. Throws `io`, or `invalid_argument` if no row has text or the field `by`.
PINNA_API Evaluation evaluate(const std::filesystem::path& results,
                              const std::filesystem::path& reference,
                              const EvaluationOptions& options = {});

/// Renders the report as `txt`, `json` or `jsonl`. Throws `invalid_argument` for other formats.
PINNA_API std::string render(Format format, const Evaluation& evaluation);

/// Diarization errors, in seconds. Overlapping speech counts once for each speaker.
struct SpeakerErrors {
  double missed = 0;
  double false_alarm = 0;
  double confusion = 0;
  double speech = 0;  ///< The total speech in the reference.

  /// The diarization error rate (DER). With an empty reference, any false alarm makes it 1.
  [[nodiscard]] double rate() const {
    const double errors = missed + false_alarm + confusion;
    return errors > 0 ? errors / (speech > 0 ? speech : errors) : 0;
  }
};

/// Scores the hypothesis `heard` under the speaker mapping that gives the least error. `collar`
/// seconds on each side of every reference boundary are not scored.
PINNA_API SpeakerErrors score_turns(std::span<const Turn> reference, std::span<const Turn> heard,
                                    double collar = 0.25);

struct SpeakerEvaluation {
  SpeakerErrors errors;
  /// The name and errors of each reference recording.
  std::vector<std::pair<std::string, SpeakerErrors>> recordings;
  std::vector<std::string> missing;  ///< Recordings with no result. Their speech counts as missed.
  std::vector<std::string> incomplete = {};  ///< Recordings whose result is not `complete`.
};

/// Scores diarization. `results` is RTTM, or JSON Lines with turns. `reference` is RTTM, or a
/// manifest whose rows have an `rttm_filepath`. Throws `io`, or `invalid_argument` for a line that
/// cannot be parsed.
PINNA_API SpeakerEvaluation evaluate_speakers(const std::filesystem::path& results,
                                              const std::filesystem::path& reference,
                                              double collar = 0.25,
                                              const ManifestOptions& reading = {});
/// Renders the report as `txt`, `json` or `jsonl`. Throws `invalid_argument` for other formats.
PINNA_API std::string render(Format format, const SpeakerEvaluation& evaluation);

}  // namespace pinna
