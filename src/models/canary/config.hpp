#pragma once

#include "models/canary/prompt.hpp"
#include "models/parakeet/config.hpp"
#include "nn/decoder_shape.hpp"
#include "runner/generation_settings.hpp"

namespace pinna::canary {

/// A Canary model's configuration, read from its folder.
struct Config {
  explicit Config(const hub::ModelFolder& folder);

  parakeet::EncoderConfig encoder;
  nn::DecoderShape decoder;
  Prompt prompt;
  runner::AlignmentHeads alignment_heads;
  int beam = 1;
};

}  // namespace pinna::canary
