// Compares what a model made of a window with the speech that was detected in it.

#pragma once

#include <span>
#include <vector>

#include "search/tokens.hpp"

namespace pinna::safeguards {

/// Its tokens have times of their own.
bool has_times(const search::TimedTokens& segment);

/// The stretches that hold clear speech, and none of these segments' words.
std::vector<search::Interval> missed_speech(std::span<const search::Speech> speech,
                                            std::span<const search::TimedTokens> segments);

}  // namespace pinna::safeguards
