#pragma once

#include <span>
#include <vector>

#include "models/parakeet/config.hpp"
#include "nn/depthwise.hpp"
#include "nn/mel_spectrum.hpp"
#include "nn/weights.hpp"

namespace pinna::parakeet {

/// From samples to the frames that the layers take: a normalised spectrogram, then strided
/// convolutions. It takes one window at a time, so that no padding can reach either.
class FrontEnd {
 public:
  FrontEnd(const Config& config, const nn::Weights& weights);

  /// [frame, width]
  at::Tensor operator()(const nn::Context& context, std::span<const float> samples) const;

 private:
  struct Halving {
    nn::Depthwise within_channels;
    nn::Linear across_channels;
  };

  [[nodiscard]] at::Tensor spectrogram(const nn::Context& context,
                                       std::span<const float> samples) const;

  const Config& config_;
  nn::MelSpectrum spectrum_;
  nn::Linear first_;
  std::vector<Halving> halvings_;
  nn::Linear projection_;
};

}  // namespace pinna::parakeet
