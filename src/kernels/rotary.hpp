#pragma once

#include <cstddef>

#include "kernels/attention.hpp"

namespace pinna::kernels {

/// Rotary position embedding (RoPE), in place, for the heads at the start of each row. Dimension
/// `d` of a head turns with dimension `d + size / 2`.
struct RotaryCall {
  float* values = nullptr;
  std::size_t rows = 0;
  std::size_t stride = 0;
  Heads heads;
  /// For each row, a factor for each of a head's dimensions, and then one for each one's partner.
  const float* factors = nullptr;
  const float* gains = nullptr;  ///< If set, each head first gets an RMSNorm with its own gains.
  float epsilon = 0;
};

void rotary(Cpu& cpu, const RotaryCall& call);

}  // namespace pinna::kernels
