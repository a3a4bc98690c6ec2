#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace pinna::runner {

/// Allocates the lowest free slot index, which keeps the KV cache small.
class SlotPool {
 public:
  std::size_t take() {
    const std::size_t slot = std::find(taken_.begin(), taken_.end(), false) - taken_.begin();
    taken_.resize(std::max(taken_.size(), slot + 1));
    taken_[slot] = true;
    return slot;
  }

  void give_back(std::size_t slot) { taken_[slot] = false; }

  /// One more than the highest index ever taken.
  [[nodiscard]] std::size_t extent() const { return taken_.size(); }

 private:
  std::vector<bool> taken_;
};

}  // namespace pinna::runner
