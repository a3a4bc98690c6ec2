#pragma once

#include "pinna/transcript.hpp"

namespace pinna::speakers {

inline constexpr const char* kUnknownSpeaker = "UNKNOWN";

/// Gives each word a speaker from the transcript's turns, and parts the segments where that
/// changes. A change moves to a near pause or sentence end.
void label_words(Transcript& transcript);

}  // namespace pinna::speakers
