#pragma once

#include "nn/linear.hpp"

namespace pinna::nn {

struct FeedForward {
  Linear expand;
  Linear contract;
  Activation activation = Activation::gelu;

  /// The input plus the network's output for it, after `norm` if there is one.
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        const LayerNorm* norm) const {
    return expand.feed_forward(context, input, {.norm = norm, .activation = activation}, contract);
  }
};

}  // namespace pinna::nn
