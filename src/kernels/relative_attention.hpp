#pragma once

#include <cstddef>

#include "kernels/attention.hpp"
#include "kernels/linear.hpp"

namespace pinna::kernels {

/// The relative position keys and the two query biases of Transformer-XL attention.
struct RelativeKeys {
  /// The number of outputs that each head has in `distances`.
  static constexpr std::size_t per_head(std::size_t longest) {
    return round_up((2 * longest) - 1, kWidestTile);
  }

  /// In 8 bits. A head's outputs are the position keys for each distance (query minus key), from
  /// `longest` - 1 down to 1 - `longest`.
  const PackedWeights* distances = nullptr;
  std::size_t longest = 0;
  const float* content_bias = nullptr;  ///< Each bias has `Heads::width` floats.
  const float* position_bias = nullptr;
};

/// Like `self_attention`, for a `length` up to `relative.longest`.
void relative_attention(Cpu& cpu, const float* qkv, std::size_t length, Heads heads,
                        const RelativeKeys& relative, float* output);

}  // namespace pinna::kernels
