#include "vad/detector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/buffer.hpp"

namespace pinna::vad {
namespace {

// Silero hears well from this peak level up, so louder audio is left alone.
constexpr float kLeastPeak = 0.1F;
constexpr float kMostGain = 300;
// 3 dB a block: a pause does not lift its background to the level of the speech before it.
constexpr float kRelease = 0.7F;

}  // namespace

std::vector<float> Detector::operator()(std::span<const float> block) {
  const auto offset = static_cast<float>(std::reduce(block.begin(), block.end(), 0.0) /
                                         static_cast<double>(block.size()));
  envelope_ *= kRelease;
  for (const float sample : block) envelope_ = std::max(envelope_, std::abs(sample - offset));
  const float gain = envelope_ > 1
                         ? 1 / envelope_
                         : std::max(1.0F, kLeastPeak / std::max(envelope_, kLeastPeak / kMostGain));
  std::vector<float> levelled(kernels::round_up(block.size(), kFrameSamples));
  std::ranges::transform(block, levelled.begin(),
                         [&](float sample) { return (sample - offset) * gain; });
  return silero_(levelled);
}

}  // namespace pinna::vad
