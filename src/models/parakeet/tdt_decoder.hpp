#pragma once

#include <memory>

#include "models/parakeet/config.hpp"
#include "nn/replays.hpp"
#include "nn/weights.hpp"
#include "runner/family.hpp"

namespace pinna::parakeet {

/// On an accelerator, greedy windows use the on-device label loop. The host steps all others.
std::unique_ptr<runner::Decoder> make_tdt_decoder(const Config& config, const nn::Weights& weights,
                                                  nn::GraphState& graphs);

}  // namespace pinna::parakeet
