#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/cpu.hpp"

namespace pinna::vad {

/// The samples at 16 kHz that one probability is given for: 32 ms.
inline constexpr std::size_t kFrameSamples = 512;

/// The Silero VAD network, listening to one stream on the caller's thread.
class Silero {
 public:
  /// The probability of speech in each of the next frames, which must be whole.
  std::vector<float> operator()(std::span<const float> samples);

 private:
  static constexpr std::size_t kContext = 64;
  static constexpr std::size_t kState = 128;

  std::vector<float> spectra(std::span<const float> samples);
  float recur(std::span<float> gates);

  kernels::Cpu cpu_{kernels::chosen_isa(), 1};
  std::array<float, kContext> context_{};  // The end of the frame before.
  std::array<float, kState> hidden_{};
  std::array<float, kState> cell_{};
};

}  // namespace pinna::vad
