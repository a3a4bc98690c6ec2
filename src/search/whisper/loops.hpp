#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "search/whisper/rules.hpp"

namespace pinna::search {

struct Loop {
  std::size_t sound_tokens = 0;  ///< How many of the tokens come before it.
  /// It runs over several segments, so that the audio after the first can be heard afresh. Real
  /// repetition will then be heard again, and invented repetition will not.
  bool spans_segments = false;
};

/// The loop that the tokens so far end in. Within a segment, repetition is taken for real as long
/// as a person might go on with it, and the speech has time for it.
std::optional<Loop> find_loop(const WhisperRules& rules, const WhisperRequest& request,
                              std::span<const Token> tokens);

}  // namespace pinna::search
