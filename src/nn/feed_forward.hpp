#pragma once

#include "nn/linear.hpp"

namespace pinna::nn {

struct FeedForward {
  Linear expand;
  Linear contract;
  Activation activation = Activation::gelu;

  /// Applies `norm`, unless it is null, then both layers, and adds `input` as the residual.
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        const LayerNorm* norm) const {
    return expand.feed_forward(context, input, {.norm = norm, .activation = activation}, contract);
  }
};

}  // namespace pinna::nn
