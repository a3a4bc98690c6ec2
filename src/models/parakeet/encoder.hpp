#pragma once

#include <memory>

#include "models/parakeet/config.hpp"
#include "runner/family.hpp"

namespace pinna::parakeet {

/// It gives CTC logits, or a transducer's frames ready to be joined. `config` must outlive it.
std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights);

}  // namespace pinna::parakeet
