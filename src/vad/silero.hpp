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

/// The recurrent layers of Silero VAD.
class Silero {
 public:
  static constexpr std::size_t kWidth = 128;

  struct State {
    std::array<float, kWidth> hidden{};
    std::array<float, kWidth> cell{};
  };

  [[nodiscard]] kernels::Isa isa() const { return cpu_.isa(); }

  /// Advances each state over the next frames' features, and returns its probability of speech in
  /// each frame. A second state costs little, since reading the weights takes most of the time.
  std::vector<std::vector<float>> operator()(std::span<const float> features,
                                             std::span<State> states);

 private:
  kernels::Cpu cpu_{kernels::chosen_isa(), 1};
};

}  // namespace pinna::vad
