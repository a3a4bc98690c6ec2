#pragma once

#include <span>

#include "search/attention/rules.hpp"
#include "search/tokens.hpp"

namespace pinna::search {

/// Less than this holds no word, and is not worth a window or a step forward.
inline constexpr double kShortestSpeech = 0.2;

/// Splits generated tokens at their timestamps. `duration` is that of the window's audio.
WindowResult whisper_segments(const WhisperRules& rules, std::span<const Token> tokens,
                              double duration);

}  // namespace pinna::search
