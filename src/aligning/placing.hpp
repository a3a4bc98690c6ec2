#pragma once

#include <span>
#include <vector>

#include "aligning/matching.hpp"
#include "editing/retime.hpp"

namespace pinna::aligning {

using editing::kFastestLetter;
using editing::kUsualLetter;

enum class Fit {
  heard,     ///< The model heard it, or missed too little to report.
  misheard,  ///< It is in a passage where the model heard other words.
  unspoken,  ///< It is in a passage that the recording seems to lack.
};

/// When a token is said.
struct Timing {
  double start = 0;
  double end = 0;
  double probability = 0;
  bool is_matched = false;
  Fit fit = Fit::heard;
  std::optional<std::size_t> heard = {};  ///< The heard token at that time.
};

/// A range of tokens.
struct Run {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

/// Heard tokens that the text lacks, and the written token that follows them.
struct Unscripted {
  Run heard;
  std::size_t before = 0;
};

struct Placement {
  std::vector<Timing> times;  ///< One for each written token.
  std::vector<Unscripted> unscripted;
};

/// The tokens of each word.
std::vector<Run> words_of(const Tokens& tokens);
/// The times of tokens whose sources are these words.
std::vector<Timing> times_of(const Tokens& tokens, std::span<const Word* const> words);
/// Shares the time from `start` to `end` among the run's tokens, by their weights.
void spread(const Tokens& tokens, Run run, double start, double end, std::span<Timing> times);
float weight_of(const Tokens& tokens, Run run);
std::size_t words_in(const Tokens& tokens, Run run);

/// Times every written token: a matched one as it was heard, and the others in the speech or the
/// silence between the matches. Both sides hold only spoken tokens.
Placement place(const Tokens& written, const Tokens& heard, std::span<const Timing> heard_times,
                const std::vector<Match>& matches, const Transcript& recording);

}  // namespace pinna::aligning
