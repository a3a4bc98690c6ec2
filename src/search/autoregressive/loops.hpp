#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "search/autoregressive/rules.hpp"

namespace pinna::search {

struct Loop {
  std::size_t kept_tokens = 0;  ///< The number of tokens to keep, before the loop.
  /// The loop covers several segments, so the audio after the first can be transcribed again. Real
  /// repetition will then recur, and hallucinated repetition will not.
  bool spans_segments = false;
};

/// Finds a repetition loop at the end of `tokens`. Within a segment, repetition counts as real
/// while a person might plausibly say it, and the speech is long enough to hold it.
std::optional<Loop> find_loop(const DecoderRules& rules, const WindowRequest& request,
                              std::span<const Token> tokens);

/// Whether a whole text is mostly repetition, even if that has no fixed period.
bool is_repetitive(std::span<const Token> tokens);

}  // namespace pinna::search
