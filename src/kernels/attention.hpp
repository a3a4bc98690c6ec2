#pragma once

#include <cstddef>

#include "kernels/cpu.hpp"

namespace pinna::kernels {

struct Heads {
  std::size_t count = 0;
  std::size_t size = 0;

  [[nodiscard]] std::size_t width() const { return count * size; }
};

/// A range of positions that attention counts as if each occurred several times.
struct RepeatedKeys {
  std::size_t begin = 0;
  std::size_t end = 0;
  float times = 1;

  friend bool operator==(const RepeatedKeys&, const RepeatedKeys&) = default;
};

/// Unmasked 8-bit self-attention over one sequence, tiled so that the full score matrix is never
/// stored. Each row of `qkv` is a query, a key and a value, of `heads.width()` floats each.
void self_attention(Cpu& cpu, const float* qkv, std::size_t length, Heads heads, float* output,
                    RepeatedKeys repeated = {});

}  // namespace pinna::kernels
