#pragma once

#include "models/canary/config.hpp"
#include "nn/weights.hpp"
#include "runner/autoregressive/model.hpp"

namespace pinna::canary {

inline constexpr std::array kTokenTables{"model.decoder.embed_tokens.weight", "proj_out.weight"};

/// `config` must outlive the result.
runner::AutoregressiveModel load_decoder(const Config& config, const nn::Weights& weights);

}  // namespace pinna::canary
