#pragma once

#include <memory>

#include "models/sensevoice/config.hpp"
#include "runner/family.hpp"

namespace pinna::sensevoice {

/// The encoder outputs CTC logits, with the prompt's frames first. `config` must outlive it.
std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights);

}  // namespace pinna::sensevoice
