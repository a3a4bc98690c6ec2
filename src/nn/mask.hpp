// Additive attention masks, which are added to the scores before the softmax.

#pragma once

#include "nn/context.hpp"

namespace pinna::nn {

/// The value for a masked key. It is finite, even in f16 with a bias added, because fused kernels
/// can produce NaN from a whole tile of infinities.
inline constexpr float kMaskedScore = -30000;

/// An uninitialised mask, with its rows aligned as the fused kernels require.
at::Tensor empty_mask(const Context& context, at::IntArrayRef shape);

/// A mask that excludes the keys at which `hidden` is true.
at::Tensor additive_mask(const Context& context, const at::Tensor& hidden);

/// The mask, [batch, 1, 1, keys], that excludes the keys past each sequence's length.
at::Tensor length_mask(const Context& context, std::span<const std::int64_t> lengths,
                       std::int64_t keys);

/// Repeats each query's row of [batch, 1, query, key] for the heads that share its keys.
at::Tensor for_groups(const Context& context, const at::Tensor& mask, std::int64_t groups);

}  // namespace pinna::nn
