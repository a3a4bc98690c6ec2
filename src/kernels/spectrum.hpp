#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/linear.hpp"

namespace pinna::kernels {

/// The magnitude spectrum of 256 samples under a periodic Hann window. The samples are folded
/// twice, using the symmetries of sine and cosine, which leaves a quarter of the multiplications.
class Spectrum {
 public:
  static constexpr std::size_t kTaps = 256;
  static constexpr std::size_t kBins = (kTaps / 2) + 1;

  Spectrum();

  /// Writes `kBins` magnitudes for each frame. Each of `starts` points at `kTaps` samples.
  void operator()(Cpu& cpu, std::span<const float* const> starts, float* magnitudes) const;

 private:
  std::array<float, kTaps> window_{};
  std::vector<FloatWeights>
      quarters_;  // Real and imaginary parts of the even bins, then of the odd.
};

}  // namespace pinna::kernels
