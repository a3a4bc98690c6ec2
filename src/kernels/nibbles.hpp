// A panel's weights in 4 bits. Each group of 32 picks one of 64 tables of 16 bytes, and each weight
// an entry of that table. A group is 16 neighbouring bytes and the 16 that lie 64 further on, so
// that one byte shuffle restores it. A panel holds all its nibbles, and then its table numbers.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/linear.hpp"

namespace pinna::kernels {

inline constexpr std::size_t kNibbleTables = 64;
inline constexpr std::size_t kNibbleLevels = 16;
/// Those that one quad of depth takes in an 8-bit panel.
inline constexpr std::size_t kQuadBytes = 4 * kPanelColumns;

using NibbleTable = std::array<std::uint8_t, kNibbleLevels>;

/// Rotated weights are nearly normal, so the levels lie closer together near zero. The tables are
/// 16 scales of that shape, each shifted in four ways.
alignas(64) inline constexpr auto kNibbleTable = [] {
  std::array<NibbleTable, kNibbleTables> tables{};
  double scale = 10;
  for (std::size_t t = 0; t < kNibbleTables; ++t) {
    const double shift = 0.73 * (static_cast<double>(t % 4) - 1.5);
    for (std::size_t level = 0; level < kNibbleLevels; ++level) {
      const double x = (static_cast<double>(level) - 7.5 + shift) / 7.5;
      const double value = kWeightOffset + (scale * x * (1 + (0.35 * x * x)) / 1.35);
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): std::lround is not constexpr.
      tables[t][level] = static_cast<std::uint8_t>(std::clamp(value, 0., 2. * kWeightOffset) + 0.5);
    }
    if (t % 4 == 3) scale *= 1.1487;
  }
  return tables;
}();

constexpr std::size_t nibble_panel_bytes(std::size_t depth) {
  return depth / 8 * (kQuadBytes + (kQuadBytes / kNibbleLevels));
}

/// Rounds an 8-bit panel. With `bounds_groups`, no group of a chunk grows past the length that
/// keeps AVX2's sums from overflowing.
void narrow_panel(const std::uint8_t* panel, std::size_t depth, bool bounds_groups,
                  std::uint8_t* out);

}  // namespace pinna::kernels
