#pragma once

#include <span>
#include <vector>

#include "models/parakeet/config.hpp"
#include "nn/depthwise.hpp"
#include "nn/mel_spectrum.hpp"
#include "nn/weights.hpp"
#include "runner/encoded.hpp"

namespace pinna::parakeet {

/// Turns samples into the conformer's input: a normalised log-mel spectrogram, then strided
/// convolutions. Each reads zeros past the end, so a window's output does not depend on its batch.
class FrontEnd {
 public:
  FrontEnd(const EncoderConfig& config, const nn::Weights& weights);

  /// [window, frame, width]
  at::Tensor operator()(const nn::Context& context, runner::Windows windows) const;

 private:
  [[nodiscard]] at::Tensor spectrogram(const nn::Context& context, runner::Windows windows,
                                       std::span<const std::int64_t> steps) const;

  /// From [window, step, band] to [window, frame, band and channel].
  [[nodiscard]] at::Tensor subsample(const nn::Context& context, const at::Tensor& levels,
                                     std::vector<std::int64_t> steps) const;
  [[nodiscard]] std::int64_t stride() const {
    return std::int64_t{1} << config_.subsampling_stages;
  }

  const EncoderConfig& config_;
  nn::MelSpectrum spectrum_;
  nn::Linear first_;
  std::vector<nn::SeparableConvolution> stages_;
  nn::Linear projection_;
};

}  // namespace pinna::parakeet
