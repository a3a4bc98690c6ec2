#pragma once

#include <memory>

#include "models/sensevoice/config.hpp"
#include "runner/family.hpp"

namespace pinna::sensevoice {

/// It gives CTC logits, first for the prompt's frames. `config` must outlive it.
std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights);

}  // namespace pinna::sensevoice
