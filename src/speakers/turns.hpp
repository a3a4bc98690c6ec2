#pragma once

#include "speakers/wishes.hpp"

namespace pinna::speakers {

/// Gives a transcript its turns and its speakers, from the voices of each track. They may be in any
/// order. `are_channels` says that the tracks are labelled.
void add_turns(std::vector<Voices> tracks, bool are_channels, const Wishes& wishes,
               Transcript& transcript);

}  // namespace pinna::speakers
