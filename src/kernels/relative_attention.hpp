#pragma once

#include <cstddef>

#include "kernels/attention.hpp"

namespace pinna::kernels {

/// What a query meets beside the keys, as in Transformer-XL. Each row has `Heads::width` floats.
struct RelativeKeys {
  const float* rows =
      nullptr;  ///< For a query from length - 1 steps after its key to as many before.
  const float* content_bias = nullptr;
  const float* position_bias = nullptr;
};

/// Like `self_attention`, but in f32: it is a small part of the models that have it.
void relative_attention(Cpu& cpu, const float* qkv, std::size_t length, Heads heads,
                        const RelativeKeys& relative, float* output);

}  // namespace pinna::kernels
