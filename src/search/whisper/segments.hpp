#pragma once

#include <span>

#include "search/tokens.hpp"
#include "search/whisper/rules.hpp"

namespace pinna::search {

/// Splits generated tokens at their timestamps. `duration` is the window's length in seconds.
WindowResult whisper_segments(const WhisperRules& rules, std::span<const Token> tokens,
                              double duration);

}  // namespace pinna::search
