#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pinna::kernels {

/// Before quantisation, weights and inputs are both rotated by the same orthogonal map: sign flips,
/// then a Hadamard transform of each block of this many values. That spreads an outlier over its
/// block, and only scales the dot products by the block size.
inline constexpr std::size_t kRotationBlock = 128;

/// Without the sign flips, a row's mean would concentrate in one value and become an outlier.
alignas(64) inline constexpr auto kRotationSigns = [] {
  std::array<float, kRotationBlock> signs{};
  std::uint32_t state = 1;
  for (float& sign : signs) {
    state = (state * 1664525U) + 1013904223U;
    sign = (state >> 31U) != 0 ? -1 : 1;
  }
  return signs;
}();

}  // namespace pinna::kernels
