#pragma once

#include <memory>

#include "models/parakeet/predictor.hpp"
#include "runner/family.hpp"

namespace pinna::parakeet {

/// A greedy transducer decoder for accelerators, where a host sync in each step would cost more
/// than the step. It runs one admitted batch at a time through a `LabelLoop`.
std::unique_ptr<runner::Decoder> make_batch_decoder(const Config& config,
                                                    const DecoderNetwork& network,
                                                    nn::GraphState& graphs);

}  // namespace pinna::parakeet
