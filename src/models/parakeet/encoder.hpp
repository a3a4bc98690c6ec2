#pragma once

#include <memory>

#include "models/parakeet/config.hpp"
#include "runner/family.hpp"

namespace pinna::parakeet {

/// `head` maps the last states to CTC logits, or to frames for the joint network. `config` must
/// outlive the encoder.
std::unique_ptr<runner::Encoder> make_encoder(const EncoderConfig& config,
                                              const nn::Weights& weights,
                                              std::optional<nn::Linear> head = {});

runner::Footprint footprint_of_encoder(const EncoderConfig& config);

}  // namespace pinna::parakeet
