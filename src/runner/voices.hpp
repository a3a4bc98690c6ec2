// Diarization's two neural steps, segmentation and speaker embedding. Each is queued within a scope
// on its own model's device, and returns a function that waits for its results.

#pragma once

#include "runner/encoded.hpp"
#include "runner/speaker_models.hpp"

namespace pinna::runner {

/// One list of plans for each window.
using VoicePlans = std::vector<std::vector<speakers::VoicePlan>>;

std::function<VoicePlans()> segment(const nn::Context& context, const SpeakerModel& model,
                                    const SpeakerNetwork& network, Windows windows);

std::function<std::vector<speakers::Voices>()> embed(const nn::Context& context,
                                                     const SpeakerModel& model,
                                                     const SpeakerNetwork& network, Windows windows,
                                                     VoicePlans voice_plans);

}  // namespace pinna::runner
