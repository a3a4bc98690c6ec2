#pragma once

#include <utility>

#include "pinna/batch.hpp"
#include "pinna/manifest.hpp"

namespace pinna::corpus {

inline bool belongs_to(const ManifestRow& row, Shard shard) {
  return std::cmp_equal(row.key % shard.count, shard.index);
}

/// Throws `invalid_argument` if the index or the count is out of range.
void check(Shard shard);

}  // namespace pinna::corpus
