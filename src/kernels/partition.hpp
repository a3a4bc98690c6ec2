// How a product is divided among threads. No division changes a bit of the result.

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

/// A multiple of every tile's height.
inline constexpr std::size_t kRowUnit = 24;

/// Whether each thread can have many blocks of whole rows, which it then prepares and uses alone.
constexpr bool divides_by_rows(std::size_t rows, std::size_t threads) {
  return rows >= 12 * kRowUnit * threads;
}

/// Calls `body(block, thread)` in parallel, for blocks of whole rows that stay in the L2 cache.
template <class Threads, class Body>
void for_row_blocks(Threads& cpu, std::size_t rows, std::size_t columns, std::size_t row_bytes,
                    const Body& body) {
  constexpr std::size_t kBlockBytes = 192 << 10;
  const std::size_t most = std::clamp<std::size_t>(kBlockBytes / row_bytes / kRowUnit, 1, 4);
  cpu.parallel_ranges(
      divide_up(rows, kRowUnit), most, [&](std::size_t begin, std::size_t end, std::size_t thread) {
        body(Block{begin * kRowUnit, std::min(rows, end * kRowUnit), 0, columns}, thread);
      });
}

/// Likewise for strips of columns, so that each weight comes from memory once. Towards the end the
/// strips are cut across too.
template <class Threads, class Body>
void for_column_strips(Threads& cpu, std::size_t rows, std::size_t columns, const Body& body) {
  const std::size_t down = divide_up(rows, kRowUnit);
  cpu.parallel_ranges(down * divide_up(columns, kWidestTile), SIZE_MAX,
                      [&](std::size_t begin, std::size_t end, std::size_t thread) {
                        while (begin < end) {
                          const std::size_t first = begin % down;
                          const std::size_t count = std::min(end - begin, down - first);
                          const std::size_t column = begin / down * kWidestTile;
                          body(Block{first * kRowUnit, std::min(rows, (first + count) * kRowUnit),
                                     column, std::min(columns, column + kWidestTile)},
                               thread);
                          begin += count;
                        }
                      });
}

}  // namespace pinna::kernels
