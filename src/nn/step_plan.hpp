#pragma once

#include <cstdint>
#include <vector>

#include "nn/decoder_cache.hpp"

namespace pinna::nn {

/// A step's rows laid out as [slot, query], with padding, over adjoining slots. That lets one fused
/// attention serve them all without copying a cache.
struct Grid {
  std::int64_t first = 0;
  std::int64_t slots = 0;
  std::int64_t queries = 0;

  [[nodiscard]] std::int64_t cells() const { return slots * queries; }
};

/// All that a step on a device needs to know: a few sizes, and numbers that go up in one upload.
struct StepPlan {
  /// The parts of `numbers`, in order. A padding cell repeats row 0.
  enum Part : std::size_t {
    tokens,
    positions,
    targets,  ///< Where each head's key and value of each row go in a layer of the cache.
    row_of_sequence_cell,
    sequence_cell_of_row,
    row_of_window_cell,
    window_cell_of_row,
  };

  Grid by_sequence;
  Grid by_window;
  std::int64_t length = 0;  ///< The positions that are attended to.
  std::vector<std::int64_t> sizes = {};
  std::vector<std::int64_t> numbers = {};
};

/// As small as the rows allow.
StepPlan plan_step(const CacheShape& shape, const StepRows& rows);

/// For rows of different sequences, in one of a few shapes: it spans all the slots, its last row is
/// repeated until there is one for each sequence, and its length is rounded up.
StepPlan plan_static_step(const CacheShape& shape, const StepRows& rows, std::int64_t windows,
                          std::int64_t sequences);

}  // namespace pinna::nn
