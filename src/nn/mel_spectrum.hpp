#pragma once

#include <cstdint>

#include "nn/linear.hpp"

namespace pinna::nn {

/// The power of frames of 25 ms, every 10 ms, in mel bands. It is computed in f32 whatever the
/// context, and as two products, so that it runs on any device.
class MelSpectrum {
 public:
  static constexpr std::int64_t kTaps = 400;
  static constexpr std::int64_t kHop = 160;

  enum class Window { periodic_hann, hann, hamming, povey };
  enum class Scale {
    slaney,  ///< Triangles of equal area.
    kaldi,   ///< Of equal height, from 20 Hz.
  };

  struct Shape {
    std::int64_t bands = 0;
    std::int64_t transform = kTaps;  ///< The frame is padded with zeros to this length.
    Window window = Window::periodic_hann;
    Scale scale = Scale::slaney;
    bool levels_frames = false;  ///< Kaldi takes each frame's mean out, and emphasises within it.
  };

  MelSpectrum(const Context& context, const Shape& shape);

  /// From [signal, sample] to [signal, frame, band].
  at::Tensor operator()(const Context& context, const at::Tensor& signals) const;

 private:
  Linear fourier_;
  Linear filters_;
};

}  // namespace pinna::nn
