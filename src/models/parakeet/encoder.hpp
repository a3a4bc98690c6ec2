#pragma once

#include <memory>

#include "models/parakeet/config.hpp"
#include "runner/family.hpp"

namespace pinna::parakeet {

/// The encoder outputs CTC logits, or frames for the joint network. `config` must outlive it.
std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights);

}  // namespace pinna::parakeet
