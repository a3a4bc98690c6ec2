#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/cpu.hpp"

namespace pinna::vad {

/// The samples at 16 kHz that each speech probability covers: 32 ms.
inline constexpr std::size_t kFrameSamples = 512;
/// The samples of the previous frame that are prepended to each frame as context.
inline constexpr std::size_t kContextSamples = 64;

/// Runs the stateless layers of Silero VAD, which are most of its work. `samples` holds the context
/// followed by whole frames. Thread-safe.
std::vector<float> silero_features(kernels::Isa isa, std::span<const float> samples);

/// The recurrent layers of Silero VAD, with the LSTM state of one stream.
class Silero {
 public:
  [[nodiscard]] kernels::Isa isa() const { return cpu_.isa(); }

  /// The probability of speech in each of the next frames, from their features.
  std::vector<float> operator()(std::span<const float> features);

 private:
  static constexpr std::size_t kState = 128;

  kernels::Cpu cpu_{kernels::chosen_isa(), 1};
  std::array<float, kState> hidden_{};
  std::array<float, kState> cell_{};
};

}  // namespace pinna::vad
