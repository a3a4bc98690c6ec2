// Token times and segment boundaries, from the alignment of a window's text with its audio.

#pragma once

#include <span>
#include <vector>

#include "search/autoregressive/alignment.hpp"
#include "search/whisper/rules.hpp"

namespace pinna::search {

/// Times every token. `first_row` is the row of the alignment that predicts the first of them.
void time_tokens(std::span<TimedTokens> segments, const Alignment& alignment,
                 std::size_t first_row);

/// The alignment path assigns a pause, or skipped speech, to a neighbouring token. This shrinks
/// each token's interval to where its attention is.
void tighten_times(std::span<TimedTokens> segments, const WhisperRules& rules,
                   const Alignment& alignment, std::size_t first_row,
                   std::span<const Speech> speech);

/// Removes runs of words that the alignment gives almost no time, and so were not spoken.
void drop_unspoken(const WhisperRules& rules, std::vector<Token>& tokens);

/// Breaks timed tokens after sentences and at long pauses, and long sentences at their commas.
std::vector<TimedTokens> break_into_segments(const WhisperRules& rules,
                                             std::span<const Token> tokens);

}  // namespace pinna::search
