#include "kernels/nibbles.hpp"

#include <cstdlib>

namespace pinna::kernels {
namespace {

constexpr std::size_t kByteValues = (2 * kWeightZeroPoint) + 1;
constexpr std::size_t kGroupWeights = 2 * kNibbleLevels;
constexpr std::size_t kChunkBytes = 8 * kQuadBytes;

// For each byte value and lookup table, the nearest level and its squared error.
struct Nearest {
  Nearest() {
    constexpr int kMaxError = INT16_MAX / kGroupWeights;
    for (std::size_t value = 0; value < kByteValues; ++value) {
      const auto distance = [&](int entry) { return std::abs(entry - static_cast<int>(value)); };
      for (std::size_t t = 0; t < kNibbleTables; ++t) {
        const auto* entry = std::ranges::min_element(kNibbleTable[t], {}, distance);
        levels[t][value] = static_cast<std::uint8_t>(entry - kNibbleTable[t].data());
        const int error = distance(*entry) * distance(*entry);
        errors[value][t] = static_cast<std::int16_t>(std::min(error, kMaxError));
      }
    }
  }

  std::array<std::array<std::uint8_t, kByteValues>, kNibbleTables> levels{};
  std::array<std::array<std::int16_t, kNibbleTables>, kByteValues> errors{};
};

// Quantises eight quads of a panel to 4 bits. Offsets refer to the panel's 8-bit layout.
class Chunk {
 public:
  explicit Chunk(const std::uint8_t* bytes) {
    static const Nearest nearest;
    for (std::size_t group = 0; group < tables_.size(); ++group) {
      const auto for_places = [&](const auto& body) {
        const std::size_t first = (group / 4 * 2 * kQuadBytes) + (group % 4 * kNibbleLevels);
        for (std::size_t at = first; at < first + kNibbleLevels; ++at) body(at, at + kQuadBytes);
      };
      std::array<std::int16_t, kNibbleTables> errors{};
      for_places([&](std::size_t low, std::size_t high) {
        for (std::size_t t = 0; t < kNibbleTables; ++t) {
          errors[t] = static_cast<std::int16_t>(errors[t] + nearest.errors[bytes[low]][t] +
                                                nearest.errors[bytes[high]][t]);
        }
      });
      const auto best = std::ranges::find(errors, std::ranges::min(errors)) - errors.begin();
      tables_[group] = static_cast<std::uint8_t>(best);
      for_places([&](std::size_t low, std::size_t high) {
        levels_[low] = nearest.levels[best][bytes[low]];
        levels_[high] = nearest.levels[best][bytes[high]];
      });
    }
  }

  // A group's norm exceeds the limit rarely and slightly, so shrinking its largest weight suffices.
  void bound_groups() {
    for (std::size_t first = 0; first < kQuadBytes; first += 2) {
      while (squared_length(first) > kMaxWeightGroupNorm * kMaxWeightGroupNorm) {
        std::size_t largest = first;
        for (std::size_t quad = first; quad < kChunkBytes; quad += kQuadBytes) {
          for (const std::size_t at : {quad, quad + 1}) {
            if (std::abs(weight(at)) > std::abs(weight(largest))) largest = at;
          }
        }
        weight(largest) > 0 ? --levels_[largest] : ++levels_[largest];
      }
    }
  }

  void write(std::uint8_t* nibbles, std::uint8_t* tables) const {
    for (std::size_t pair = 0; pair < kChunkBytes; pair += 2 * kQuadBytes) {
      for (std::size_t at = pair; at < pair + kQuadBytes; ++at) {
        *nibbles++ = levels_[at] | (levels_[at + kQuadBytes] << 4U);
      }
    }
    std::ranges::copy(tables_, tables);
  }

 private:
  [[nodiscard]] int weight(std::size_t at) const {
    const std::size_t group = (at / (2 * kQuadBytes) * 4) + (at % kQuadBytes / kNibbleLevels);
    return kNibbleTable[tables_[group]][levels_[at]] - kWeightZeroPoint;
  }

  [[nodiscard]] int squared_length(std::size_t first) const {
    int sum = 0;
    for (std::size_t at = first; at < kChunkBytes; at += kQuadBytes) {
      sum += (weight(at) * weight(at)) + (weight(at + 1) * weight(at + 1));
    }
    return sum;
  }

  std::array<std::uint8_t, kChunkBytes / kGroupWeights> tables_{};
  std::array<std::uint8_t, kChunkBytes> levels_{};
};

}  // namespace

void pack_int4_panel(const std::uint8_t* panel, std::size_t depth, bool bounds_groups,
                     std::uint8_t* out) {
  const std::size_t weights = depth * kPanelColumns;
  for (std::size_t at = 0; at < weights; at += kChunkBytes) {
    Chunk chunk(panel + at);
    if (bounds_groups) chunk.bound_groups();
    chunk.write(out + (at / 2), out + (weights / 2) + (at / kGroupWeights));
  }
}

}  // namespace pinna::kernels
