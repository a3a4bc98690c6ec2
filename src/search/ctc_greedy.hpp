#pragma once

#include <cstdint>
#include <span>

#include "search/tokens.hpp"

namespace pinna::search {

struct CtcRules {
  std::int32_t blank = 0;
  std::int32_t word_break = -1;  ///< Negative where the vocabulary has none.
  double frame_seconds = 0;
  double pause_seconds = 0.5;
};

/// Collapses the best token of each frame, and starts a segment after each pause between words.
Hypothesis ctc_greedy(const CtcRules& rules, std::span<const Token> frames);

/// Whether the tokens are few and, on average, less likely than not: what a CTC model makes of a
/// sound that only resembles speech.
bool is_guesswork(const Hypothesis& hypothesis);

}  // namespace pinna::search
