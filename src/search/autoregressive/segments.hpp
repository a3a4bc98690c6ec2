#pragma once

#include <span>

#include "search/autoregressive/rules.hpp"
#include "search/tokens.hpp"

namespace pinna::search {

/// Splits generated tokens at their timestamps. `duration` is the window's length in seconds.
WindowResult split_at_timestamps(const DecoderRules& rules, std::span<const Token> tokens,
                                 double duration);

}  // namespace pinna::search
