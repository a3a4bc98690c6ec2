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
  std::vector<float> sizes;
  for (std::size_t i = 0; i < samples.size(); i += kStride) {
    if (std::isnormal(samples[i])) sizes.push_back(std::abs(samples[i]));
  }
  if (sizes.empty()) return;
  const auto loud = sizes.begin() + (std::ssize(sizes) * 99 / 100);
  std::ranges::nth_element(sizes, loud);
  const float gain = *loud < kQuietest || *loud > 1 ? kTargetLevel / *loud : 1;
  for (float& sample : samples) sample = std::clamp(sample * gain, -kLoudestClick, kLoudestClick);
}

}  // namespace pinna::windowing
