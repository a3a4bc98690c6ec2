// The table of edit distances between the prefixes of two sequences, computed by Myers'
// bit-parallel algorithm in blocks of 64 reference symbols.
#pragma once

#include <algorithm>

#include "scoring/edit_path.hpp"

namespace pinna::scoring {

inline constexpr std::size_t kBlockSymbols = 64;

/// Myers' vertical deltas: bit masks of where the distance rises or falls by one along a block.
template <class Bits>
struct DeltasOf {
  Bits rises = ~Bits{};
  Bits falls = {};
};
using Deltas = DeltasOf<std::uint64_t>;

/// Ukkonen's band: the diagonals that a path of cost at most `bound` can visit. It is the same for
/// the reversed sequences. Cells outside it are overestimated, so optimal paths are kept.
class Band {
 public:
  Band(std::size_t reference, std::size_t hypothesis, std::size_t bound)
      : behind_((bound + reference - hypothesis) / 2),
        ahead_((bound + hypothesis - reference) / 2) {}

  /// The range of hypothesis positions that a block covers. It may extend past the hypothesis.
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
  /// All symbols must be less than `alphabet`.
  explicit EditTable(std::size_t alphabet);

  /// The distance from each prefix of the reference to the whole hypothesis. Stores no table.
  std::vector<std::size_t> distances(Symbols reference, Symbols hypothesis, const Band& band);

  /// Computes and stores the band's cells, for the traceback.
  void fill(Symbols reference, Symbols hypothesis, const Band& band);
  /// The vertical delta D[i][j] - D[i - 1][j], where D[i][j] is the distance between the first `i`
  /// reference symbols and the first `j` hypothesis symbols.
  [[nodiscard]] int vertical_delta(std::size_t i, std::size_t j) const;

 private:
  void mark(Symbols reference, std::size_t block, std::size_t lane, bool is_present);

  std::vector<std::uint64_t> match_masks_;  // Each symbol's match mask in each lane's block.
  Band band_{0, 0, 0};
  std::size_t width_ = 0;
  std::vector<Deltas> cells_;
};

}  // namespace pinna::scoring
