#pragma once

#include <span>

#include "kernels/layer_norm.hpp"
#include "nn/context.hpp"

namespace pinna::nn {

using kernels::Activation;

/// Applies the activation in place, with ATen.
void activate(const at::Tensor& values, Activation activation);

/// Normalises the last dimension. With an empty `shift`, it is RMSNorm.
class LayerNorm {
 public:
  LayerNorm(const Context& context, std::span<const float> scale, std::span<const float> shift,
            double epsilon);

  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        Activation activation = Activation::none) const;

  /// Only in a context with kernels.
  [[nodiscard]] kernels::Norm for_kernels() const;

 private:
  at::Tensor scale_;
  at::Tensor shift_;
  double epsilon_;
};

}  // namespace pinna::nn
