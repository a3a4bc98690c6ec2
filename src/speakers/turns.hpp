#pragma once

#include "speakers/options.hpp"

namespace pinna::speakers {

/// Adds speaker turns and speakers to a transcript, from each track's voices, which may be in any
/// order. With `are_channels`, the turns are labelled with their track's channel number.
void add_turns(std::vector<Voices> tracks, bool are_channels, const DiarizationOptions& diarization,
               Transcript& transcript);

}  // namespace pinna::speakers
