// How a matrix product is divided among threads. Every division gives bit-identical results.

#pragma once

#include <algorithm>
#include <cstddef>

#include "kernels/linear.hpp"

namespace pinna::kernels {

/// The part of a product's output that is computed in one go.
struct Block {
  std::size_t row_begin;
  std::size_t row_end;
  std::size_t column_begin;
  std::size_t column_end;
};

/// The granularity at which a kind of product is divided.
struct Grain {
  std::size_t rows;         ///< A multiple of every tile's height.
  std::size_t block_bytes;  ///< The maximum input of a block, which must fit in the L2 cache.
};

inline constexpr Grain kVectorGrain{24, 192 << 10};
/// AMX needs more rows for each weight that it reads, and its processors have larger caches.
inline constexpr Grain kMatrixGrain{32, 512 << 10};

/// Whether there are enough rows to give each thread many blocks to quantise and multiply alone.
constexpr bool divides_by_rows(Grain grain, std::size_t rows, std::size_t threads) {
  return rows >= 12 * grain.rows * threads;
}

/// Calls `body(block, thread)` in parallel, for blocks of whole rows.
template <class Threads, class Body>
void for_row_blocks(Threads& cpu, Grain grain, std::size_t rows, std::size_t columns,
                    std::size_t row_bytes, const Body& body) {
  const std::size_t most =
      std::clamp<std::size_t>(grain.block_bytes / row_bytes / grain.rows, 1, 4);
  cpu.parallel_ranges(
      divide_up(rows, grain.rows), most,
      [&](std::size_t begin, std::size_t end, std::size_t thread) {
        body(Block{begin * grain.rows, std::min(rows, end * grain.rows), 0, columns}, thread);
      });
}

/// Calls `body(block, thread)` in parallel, for strips of columns, so that each weight is read from
/// memory once. The last strips are also split by rows.
template <class Threads, class Body>
void for_column_strips(Threads& cpu, Grain grain, std::size_t rows, std::size_t columns,
                       const Body& body) {
  const std::size_t down = divide_up(rows, grain.rows);
  cpu.parallel_ranges(
      down * divide_up(columns, kWidestTile), SIZE_MAX,
      [&](std::size_t begin, std::size_t end, std::size_t thread) {
        while (begin < end) {
          const std::size_t first = begin % down;
          const std::size_t count = std::min(end - begin, down - first);
          const std::size_t column = begin / down * kWidestTile;
          body(Block{first * grain.rows, std::min(rows, (first + count) * grain.rows), column,
                     std::min(columns, column + kWidestTile)},
               thread);
          begin += count;
        }
      });
}

}  // namespace pinna::kernels
