// Finds detected speech that a window's transcription does not cover.

#pragma once

#include <span>
#include <vector>

#include "search/tokens.hpp"

namespace pinna::safeguards {

/// Whether the segment's tokens have their own timestamps.
bool has_times(const search::TimedTokens& segment);

/// The intervals that contain clear speech but no words of `segments`.
std::vector<search::Interval> missed_speech(std::span<const search::Speech> speech,
                                            std::span<const search::TimedTokens> segments);

}  // namespace pinna::safeguards
