#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace pinna::windowing {

/// Normalises the gain of a window that is far louder or quieter than any training audio. The level
/// is the 99th percentile of the amplitude, so a click does not affect it.
inline void level(std::span<float> samples) {
  constexpr std::size_t kStride = 7;
  constexpr float kQuietest = 0.01F;
  constexpr float kTargetLevel = 0.2F;
  constexpr float kLoudestClick = 8;
  const auto for_sizes = [&](const auto& visit) {
    for (std::size_t i = 0; i < samples.size(); i += kStride) {
      if (std::isnormal(samples[i])) visit(std::abs(samples[i]));
    }
  };
  // Counting shows that most windows need no gain, which is quicker than finding their level.
  std::size_t count = 0;
  std::size_t quiet = 0;
  std::size_t unclipped = 0;
  for_sizes([&](float size) {
    ++count;
    quiet += size < kQuietest ? 1 : 0;
    unclipped += size <= 1 ? 1 : 0;
  });
  if (count == 0) return;
  const std::size_t rank = count * 99 / 100;
  float gain = 1;
  if (rank < quiet || rank >= unclipped) {
    std::vector<float> sizes;
    for_sizes([&](float size) { sizes.push_back(size); });
    const auto loud = sizes.begin() + static_cast<std::ptrdiff_t>(rank);
    std::ranges::nth_element(sizes, loud);
    gain = kTargetLevel / *loud;
  }
  for (float& sample : samples) {
    sample = std::min(std::max(sample * gain, -kLoudestClick), kLoudestClick);
  }
}

}  // namespace pinna::windowing
