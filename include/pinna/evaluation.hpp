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
  none,     ///< Only tidies the spaces.
  basic,    ///< Also drops letter case and punctuation.
  english,  ///< Also gives numbers, titles and contractions one spelling, and drops fillers.
};

/// The enumerator's name.
PINNA_API std::string_view to_string(Normalizer normalizer) noexcept;

PINNA_API std::string normalize(std::string_view text, Normalizer normalizer);

struct ErrorCounts {
  std::size_t substitutions = 0;
  std::size_t deletions = 0;
  std::size_t insertions = 0;
  std::size_t length = 0;  ///< Of the reference.

  [[nodiscard]] std::size_t errors() const { return substitutions + deletions + insertions; }
  /// Against an empty reference, the count of errors.
  [[nodiscard]] double rate() const {
    return static_cast<double>(errors()) / static_cast<double>(length > 0 ? length : 1);
  }
};

/// One of the two is empty for a deletion or an insertion.
struct AlignedWord {
  std::string reference;
  std::string heard;
};

struct ScoredRow {
  std::string name;  ///< Its id, or else its file.
  ErrorCounts words;
  std::vector<AlignedWord> alignment;
};

struct ScoredGroup {
  std::size_t rows = 0;
  ErrorCounts words;
  ErrorCounts characters;
};

struct Evaluation {
  std::size_t rows = 0;              ///< Of the reference, with the next two.
  std::vector<std::string> missing;  ///< Those with no result. All their words count as deleted,
  std::vector<std::string> failed;   ///< as do those of rows whose result is an error.
  std::size_t unmatched = 0;         ///< Results of no row.
  std::size_t unreadable = 0;        ///< Lines of either file; each is logged.
  ErrorCounts words;
  ErrorCounts characters;
  std::vector<ScoredRow> worst;                    ///< By their count of word errors.
  std::map<std::string, ScoredGroup> groups = {};  ///< By the value of the field `by`.
  /// Rows whose result is not `complete`. They are scored as far as they go.
  std::vector<std::string> incomplete = {};
};

struct EvaluationOptions {
  Normalizer normalizer = Normalizer::basic;
  std::size_t worst = 5;
  ManifestOptions reading = {};  ///< Of the reference, as the job had them.
  std::string by =
      {};  ///< A field of the reference, such as "language", to break the figures down by.
};

/// Scores the JSON Lines of a `BatchJob` or of `Format::jsonl` against a manifest that has the
/// text. Throws `io`, or `invalid_argument` for a reference with no text.
PINNA_API Evaluation evaluate(const std::filesystem::path& results,
                              const std::filesystem::path& reference,
                              const EvaluationOptions& options = {});

/// As `txt`, `json` or `jsonl`. Throws `invalid_argument` for another format.
PINNA_API std::string render(Format format, const Evaluation& evaluation);

/// In seconds. Where two people speak at once, both count.
struct SpeakerErrors {
  double missed = 0;
  double false_alarm = 0;
  double confusion = 0;
  double speech = 0;  ///< Of the reference.

  /// The diarization error rate (DER). Against an empty reference, it is 1 if anyone was heard.
  [[nodiscard]] double rate() const {
    const double errors = missed + false_alarm + confusion;
    return errors > 0 ? errors / (speech > 0 ? speech : errors) : 0;
  }
};

/// Pairs the speakers in the way that gives the least error. `collar` seconds on each side of each
/// boundary in the reference are not scored.
PINNA_API SpeakerErrors score_turns(std::span<const Turn> reference, std::span<const Turn> heard,
                                    double collar = 0.25);

struct SpeakerEvaluation {
  SpeakerErrors errors;
  std::vector<std::pair<std::string, SpeakerErrors>> recordings;  ///< Of the reference, by name.
  std::vector<std::string> missing;  ///< Those with no result. All their speech counts as missed.
  std::vector<std::string> incomplete = {};  ///< Those whose result is not `complete`.
};

/// `results` are RTTM, or JSON Lines with turns. `reference` is RTTM, or a manifest whose rows have
/// an `rttm_filepath`. Throws `io`, or `invalid_argument` for a line that cannot be read.
PINNA_API SpeakerEvaluation evaluate_speakers(const std::filesystem::path& results,
                                              const std::filesystem::path& reference,
                                              double collar = 0.25,
                                              const ManifestOptions& reading = {});
PINNA_API std::string render(Format format, const SpeakerEvaluation& evaluation);

}  // namespace pinna
