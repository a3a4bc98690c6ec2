#pragma once

#include "models/qwen3_asr/config.hpp"
#include "runner/family.hpp"

namespace pinna::qwen3_asr {

/// Its rows take the place of tokens' embeddings in the decoder. `config` must outlive it.
std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights);

runner::Footprint footprint_of_encoder(const Config& config);

}  // namespace pinna::qwen3_asr
