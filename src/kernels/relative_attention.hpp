#pragma once

#include <cstddef>

#include "kernels/attention.hpp"
#include "kernels/linear.hpp"

namespace pinna::kernels {

/// What a query meets beside the keys, as in Transformer-XL.
struct RelativeKeys {
  /// The outputs that each head has in `distances`.
  static constexpr std::size_t per_head(std::size_t longest) {
    return round_up((2 * longest) - 1, kWidestTile);
  }

  /// In 8 bits. A head's outputs are the keys for a query from `longest` - 1 steps after its key to
  /// as many before.
  const PackedWeights* distances = nullptr;
  std::size_t longest = 0;
  const float* content_bias = nullptr;  ///< `Heads::width` floats, like the next.
  const float* position_bias = nullptr;
};

/// Like `self_attention`, for a `length` up to `relative.longest`.
void relative_attention(Cpu& cpu, const float* qkv, std::size_t length, Heads heads,
                        const RelativeKeys& relative, float* output);

}  // namespace pinna::kernels
