// Masks are added to attention's scores.

#pragma once

#include "nn/context.hpp"

namespace pinna::nn {

/// For a key that is hidden. It is finite, also in f16 with a bias added, because fused kernels can
/// make NaN of a whole tile of infinities.
inline constexpr float kHiddenKey = -30000;

/// Uninitialised, with its rows aligned as the fused kernels need them.
at::Tensor empty_mask(const Context& context, at::IntArrayRef shape);

/// Hides the keys at which `hidden` is true.
at::Tensor hiding(const Context& context, const at::Tensor& hidden);

}  // namespace pinna::nn
