#pragma once

#include <cstdint>

#include "nn/linear.hpp"

namespace pinna::nn {

/// A mel power spectrogram, with frames of 25 ms every 10 ms. It is always computed in f32, and as
/// two matrix products, so that it runs on any device.
class MelSpectrum {
 public:
  static constexpr std::int64_t kTaps = 400;
  static constexpr std::int64_t kHop = 160;

  enum class Window { periodic_hann, hann, hamming, povey };
  enum class Scale {
    slaney,  ///< Triangles of equal area.
    kaldi,   ///< Triangles of equal height, from 20 Hz.
  };

  struct Shape {
    std::int64_t bands = 0;
    std::int64_t transform = kTaps;  ///< The DFT length, to which a frame is zero-padded.
    Window window = Window::periodic_hann;
    Scale scale = Scale::slaney;
    bool is_kaldi_preprocessed = false;  ///< Kaldi's per-frame DC removal and pre-emphasis.
  };

  MelSpectrum(const Context& context, const Shape& shape);

  /// From [signal, sample] to [signal, frame, band].
  at::Tensor operator()(const Context& context, const at::Tensor& signals) const;

 private:
  Linear fourier_;
  Linear filters_;
};

}  // namespace pinna::nn
