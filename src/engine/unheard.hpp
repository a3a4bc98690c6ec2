// Compares what a model made of a window with the speech that was detected in it.

#pragma once

#include <span>
#include <vector>

#include "search/tokens.hpp"

namespace pinna::engine {

/// Its tokens have times of their own.
bool has_times(const search::TimedTokens& segment);

/// The speech within `time`, moved by `shift`.
std::vector<search::Speech> speech_within(std::span<const search::Speech> speech,
                                          search::Interval time, double shift = 0);

/// The stretches that hold clear speech, and none of these segments' words.
std::vector<search::Interval> unheard_speech(std::span<const search::Speech> speech,
                                             std::span<const search::TimedTokens> segments);

}  // namespace pinna::engine
