// The two steps from windows to voices, each within a scope on its own model's device.

#pragma once

#include "runner/encoded.hpp"
#include "runner/speaker_models.hpp"

namespace pinna::runner {

/// For each window.
using Sketches = std::vector<std::vector<speakers::Sketch>>;

Sketches segment(const nn::Context& context, const SpeakerModel& model,
                 const SpeakerNetwork& network, Windows windows);

std::vector<speakers::Voices> embed(const nn::Context& context, const SpeakerModel& model,
                                    const SpeakerNetwork& network, Windows windows,
                                    Sketches sketches);

}  // namespace pinna::runner
