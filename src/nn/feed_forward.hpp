#pragma once

#include "nn/linear.hpp"

namespace pinna::nn {

class FeedForward {
 public:
  FeedForward(Linear expand, Linear contract, Activation activation = Activation::gelu)
      : expand_(std::move(expand)), contract_(std::move(contract)), activation_(activation) {
    contract_.move_bias_into(expand_);
  }

  /// Applies `norm`, unless it is null, then both layers, and adds `input` as the residual, which
  /// it may overwrite.
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        const LayerNorm* norm) const {
    return expand_.feed_forward(context, input, {.norm = norm, .activation = activation_},
                                contract_);
  }

 private:
  Linear expand_;
  Linear contract_;
  Activation activation_;
};

}  // namespace pinna::nn
