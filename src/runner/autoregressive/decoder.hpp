#pragma once

#include <memory>

#include "runner/autoregressive/model.hpp"
#include "runner/family.hpp"

namespace pinna::runner {

/// Decodes with continuous batching: each window joins and leaves the batch at its own position.
/// `graphs` must outlive the decoder.
std::unique_ptr<Decoder> make_autoregressive_decoder(AutoregressiveModel model,
                                                     nn::GraphState& graphs);

}  // namespace pinna::runner
