// Token times, from where a decoder's cross-attention looks while it reads a window's text.

#pragma once

#include <span>

#include "search/hypotheses.hpp"
#include "search/timing/alignment.hpp"

namespace pinna::search {

/// How to read an alignment.
struct TokenRows {
  [[nodiscard]] double time_of(std::size_t frame) const {
    return static_cast<double>(frame) * frame_seconds;
  }

  Spelling spelling;
  std::size_t first = 0;  ///< The row that predicts the first token.
  double frame_seconds = 0;
};

/// Times every token by the alignment's path.
void time_tokens(std::span<TimedTokens> segments, const TokenRows& rows,
                 const Alignment& alignment);

/// The alignment path assigns a pause, or skipped speech, to a neighbouring token. This shrinks
/// each token's interval to where its attention is.
void tighten_times(std::span<TimedTokens> segments, const TokenRows& rows,
                   const Alignment& alignment, std::span<const Speech> speech);

/// Rough times, for frames that are about as long as a token, where smoothing would erase the
/// attention. Each token lasts from its peak to the next one's.
void time_at_peaks(std::span<Token> tokens, const TokenRows& rows, const Alignment& alignment);

}  // namespace pinna::search
