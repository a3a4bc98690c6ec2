#pragma once

#include <span>

#include "pinna/transcript.hpp"

namespace pinna::aligning {

/// Sets the speaker of the segment and of its words.
void set_speaker(Segment& segment, const std::string& speaker);

/// A turn for each run of a speaker's segments that has no long pause.
std::vector<Turn> turns_of(std::span<const Segment> segments);

/// Updates turns for speech that a speaker has `lost` or `gained`. `segments` are the new ones.
void follow_changes(std::vector<Turn>& turns, std::span<const Segment> segments,
                    std::span<const Turn> lost, std::span<const Turn> gained);

}  // namespace pinna::aligning
