// Diarization's two neural steps, segmentation and speaker embedding. Each runs within a scope on
// its own model's device.

#pragma once

#include "runner/encoded.hpp"
#include "runner/speaker_models.hpp"

namespace pinna::runner {

/// One list of plans for each window.
using VoicePlans = std::vector<std::vector<speakers::VoicePlan>>;

VoicePlans segment(const nn::Context& context, const SpeakerModel& model,
                   const SpeakerNetwork& network, Windows windows);

std::vector<speakers::Voices> embed(const nn::Context& context, const SpeakerModel& model,
                                    const SpeakerNetwork& network, Windows windows,
                                    VoicePlans voice_plans);

}  // namespace pinna::runner
