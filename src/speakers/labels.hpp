#pragma once

#include "pinna/transcript.hpp"

namespace pinna::speakers {

inline constexpr const char* kUnknownSpeaker = "UNKNOWN";

/// Gives each word a speaker from the transcript's turns, and splits the segments at speaker
/// changes. A change snaps to a nearby pause or sentence end.
void label_words(Transcript& transcript);

}  // namespace pinna::speakers
