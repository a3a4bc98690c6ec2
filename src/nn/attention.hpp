#pragma once

#include <cstdint>

#include "nn/context.hpp"
#include "nn/padding.hpp"

namespace pinna::nn {

/// Non-causal self-attention, from [batch, time, 3 * width] to [batch, time, width].
at::Tensor self_attention(const Context& context, const at::Tensor& qkv, std::int64_t heads,
                          const Padding& padding = {});

/// ATen's fused attention, from [batch, heads, time, size] to [batch, time, width]. `mask` is
/// undefined, or else made as in nn/mask.hpp.
at::Tensor attend(const at::Tensor& queries, const at::Tensor& keys, const at::Tensor& values,
                  const at::Tensor& mask);

/// Like `attend`, for rows of queries that are [group][key head][dimension]. The output has their
/// shape. A `mask` with a row for each query must come from `for_groups`.
at::Tensor attend_in_groups(const at::Tensor& queries, const at::Tensor& keys,
                            const at::Tensor& values, const at::Tensor& mask);

/// Views [batch, time, parts * width] as [parts, batch, heads, time, size].
at::Tensor split_heads(const at::Tensor& input, std::int64_t parts, std::int64_t heads);

}  // namespace pinna::nn
