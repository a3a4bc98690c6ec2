// The 4-bit form of a panel of weights. Each group of 32 weights picks one of 64 lookup tables of
// 16 bytes, and each weight picks an entry of that table. A group is 16 adjacent bytes and the 16
// that are 64 bytes further on, so that one byte shuffle unpacks it. A panel stores all its
// nibbles, and then its table indices.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/linear.hpp"

namespace pinna::kernels {

inline constexpr std::size_t kNibbleTables = 64;
inline constexpr std::size_t kNibbleLevels = 16;
/// The bytes that four steps of depth take in an 8-bit panel.
inline constexpr std::size_t kQuadBytes = 4 * kPanelColumns;

using NibbleTable = std::array<std::uint8_t, kNibbleLevels>;

/// Rotated weights are nearly normally distributed, so the levels are denser near zero. The tables
/// are 16 scales of that curve, each with four shifts.
alignas(64) inline constexpr auto kNibbleTable = [] {
  std::array<NibbleTable, kNibbleTables> tables{};
  double scale = 10;
  for (std::size_t t = 0; t < kNibbleTables; ++t) {
    const double shift = 0.73 * (static_cast<double>(t % 4) - 1.5);
    for (std::size_t level = 0; level < kNibbleLevels; ++level) {
      const double x = (static_cast<double>(level) - 7.5 + shift) / 7.5;
      const double value = kWeightZeroPoint + (scale * x * (1 + (0.35 * x * x)) / 1.35);
      const double clamped = std::clamp(value, 0., 2. * kWeightZeroPoint);
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): std::lround is not constexpr.
      tables[t][level] = static_cast<std::uint8_t>(clamped + 0.5);
    }
    if (t % 4 == 3) scale *= 1.1487;
  }
  return tables;
}();

constexpr std::size_t nibble_panel_bytes(std::size_t depth) {
  return depth / 8 * (kQuadBytes + (kQuadBytes / kNibbleLevels));
}

/// Quantises an 8-bit panel to 4 bits. With `bounds_groups`, the L2 norm of each group of a chunk
/// stays within the limit that keeps AVX2's sums from overflowing (see chunks-inl.hpp).
void pack_int4_panel(const std::uint8_t* panel, std::size_t depth, bool bounds_groups,
                     std::uint8_t* out);

}  // namespace pinna::kernels
