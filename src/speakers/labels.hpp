#pragma once

#include <span>

#include "pinna/transcript.hpp"

namespace pinna::speakers {

inline constexpr const char* kUnknownSpeaker = "UNKNOWN";

/// Gives each word a speaker from its channel's turns, and splits the segments at speaker changes.
/// A change snaps to a nearby pause or sentence end. Returns a turn for each word that is in none.
std::vector<Turn> label_words(std::span<const Turn> turns, std::vector<Segment>& segments);

}  // namespace pinna::speakers
