#pragma once

#include <cstddef>

#include "kernels/cpu.hpp"

namespace pinna::kernels {

struct Heads {
  std::size_t count = 0;
  std::size_t size = 0;

  [[nodiscard]] std::size_t width() const { return count * size; }
};

/// Attention of one sequence to all of itself, in 8 bits and in tiles: the full matrix of scores
/// never exists. Each row of `qkv` is a query, a key and a value, of `heads.width()` floats each.
void self_attention(Cpu& cpu, const float* qkv, std::size_t length, Heads heads, float* output);

}  // namespace pinna::kernels
