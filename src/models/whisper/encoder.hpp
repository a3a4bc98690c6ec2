#pragma once

#include <memory>

#include "models/whisper/config.hpp"
#include "nn/weights.hpp"
#include "runner/family.hpp"

namespace pinna::whisper {

/// The length of the encoder's output for this many samples, with the padding thinned.
std::int64_t thinned_length(const Config& config, std::int64_t samples);

/// `config` must outlive the encoder.
std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights,
                                              const runner::EncoderOptions& options);

}  // namespace pinna::whisper
