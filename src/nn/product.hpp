// Matrix products with ATen, in the forms that move the fewest bytes on an accelerator.

#pragma once

#include "nn/context.hpp"
#include "nn/layer_norm.hpp"

namespace pinna::nn {

/// `weights` is [outputs, inputs], and padded as `upload_aligned` does. `bias` may be undefined.
struct Product {
  /// From [..., inputs] to [..., padded outputs].
  [[nodiscard]] at::Tensor rows(const at::Tensor& input, Activation activation) const;
  /// The same values, stored with the last dimension outermost.
  [[nodiscard]] at::Tensor by_channel(const at::Tensor& input, Activation activation) const;

  /// Whether `add_to` can take this sum, which then needs no pass of its own.
  [[nodiscard]] bool can_add_to(const at::Tensor& residual) const;
  void add_to(const at::Tensor& residual, const at::Tensor& input) const;

  const at::Tensor& weights;
  const at::Tensor& bias;
};

}  // namespace pinna::nn
