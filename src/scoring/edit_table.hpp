// The table of edit distances between the starts of two sequences, by Myers' bit-parallel method,
// in blocks of 64 symbols of the reference.
#pragma once

#include <algorithm>

#include "scoring/edit_path.hpp"

namespace pinna::scoring {

inline constexpr std::size_t kBlockSymbols = 64;

/// Where the distance rises and falls by one, along a block.
template <class Bits>
struct SlopesOf {
  Bits rises = ~Bits{};
  Bits falls = {};
};
using Slopes = SlopesOf<std::uint64_t>;

/// Ukkonen's band: the diagonals on which a path can lie that costs at most `bound`. It is the same
/// from either end. Other cells get the cost of some longer path, so the shortest paths stay.
class Band {
 public:
  Band(std::size_t reference, std::size_t heard, std::size_t bound)
      : behind_((bound + reference - heard) / 2), ahead_((bound + heard - reference) / 2) {}

  /// The symbols of `heard` that a block meets, if there are so many.
  [[nodiscard]] std::size_t begin(std::size_t block) const {
    return std::max(block * kBlockSymbols, behind_) - behind_;
  }
  [[nodiscard]] std::size_t end(std::size_t block) const {
    return ((block + 1) * kBlockSymbols) + ahead_;
  }
  [[nodiscard]] std::size_t width() const { return behind_ + kBlockSymbols + ahead_; }

 private:
  std::size_t behind_;
  std::size_t ahead_;
};

class EditTable {
 public:
  /// All symbols are less than `alphabet`.
  explicit EditTable(std::size_t alphabet);

  /// From each start of the reference to all of `heard`, with no table kept.
  std::vector<std::size_t> distances(Symbols reference, Symbols heard, const Band& band);

  /// Keeps the band's cells, for `slope`.
  void fill(Symbols reference, Symbols heard, const Band& band);
  /// What the last of `i` symbols of the reference adds to their distance from `j` of `heard`.
  [[nodiscard]] int slope(std::size_t i, std::size_t j) const;

 private:
  void mark(Symbols reference, std::size_t block, std::size_t lane, bool is_present);

  std::vector<std::uint64_t> places_;  // Of each symbol, in the block of each lane.
  Band band_{0, 0, 0};
  std::size_t width_ = 0;
  std::vector<Slopes> cells_;
};

}  // namespace pinna::scoring
