#pragma once

#include "models/sensevoice/config.hpp"
#include "nn/embedding.hpp"
#include "nn/mel_spectrum.hpp"
#include "nn/weights.hpp"
#include "runner/encoded.hpp"

namespace pinna::sensevoice {

/// The encoder's input: the prompt, then stacked Kaldi filter banks, plus position encodings.
/// FunASR's random dither is left out, because it would make transcripts differ between runs.
class Features {
 public:
  Features(const Config& config, const nn::Weights& weights);

  /// [window, frame, input width], in f32. A shorter window is padded with its last step.
  at::Tensor operator()(const nn::Context& context, runner::Windows windows) const;

 private:
  const Config& config_;
  nn::MelSpectrum spectrum_;
  nn::Embedding prompts_;
  at::Tensor shifts_;
  at::Tensor scales_;
  at::Tensor positions_;
};

}  // namespace pinna::sensevoice
