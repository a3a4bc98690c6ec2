#pragma once

#include "models/whisper/config.hpp"
#include "nn/weights.hpp"
#include "runner/autoregressive/model.hpp"

namespace pinna::whisper {

/// `config` must outlive the result.
runner::AutoregressiveModel load_decoder(const Config& config, const nn::Weights& weights);

}  // namespace pinna::whisper
