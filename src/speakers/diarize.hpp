#pragma once

#include "speakers/options.hpp"

namespace pinna::speakers {

/// Adds speakers and turns to a transcript, and labels its words. Each track's voices may be in any
/// order of windows. A segment's `channel` must be its track, counted from 1. It is kept only with
/// `splits_channels`, which diarizes each track separately.
void diarize(std::vector<Voices> tracks, bool splits_channels,
             const DiarizationOptions& diarization, Transcript& transcript);

}  // namespace pinna::speakers
