#pragma once

#include <optional>

#include "nn/linear.hpp"

namespace pinna::nn {

class FeedForward {
 public:
  FeedForward(Linear expand, Linear contract, Activation activation = Activation::gelu)
      : expand_(std::move(expand)), contract_(std::move(contract)), activation_(activation) {
    contract_.move_bias_into(expand_);
  }

  /// The activation of `gate` multiplies the output of `expand`, as in SwiGLU.
  FeedForward(Linear gate, Linear expand, Linear contract, Activation activation)
      : gate_(std::move(gate)),
        expand_(std::move(expand)),
        contract_(std::move(contract)),
        activation_(activation) {}

  /// Applies `norm`, unless it is null, then both layers, and adds `input` as the residual, which
  /// it may overwrite.
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        const LayerNorm* norm) const {
    if (!gate_) {
      return expand_.feed_forward(context, input, {.norm = norm, .activation = activation_},
                                  contract_);
    }
    const at::Tensor x = norm != nullptr ? (*norm)(context, input) : input;
    const at::Tensor gated =
        (*gate_)(context, x, {.activation = activation_}).mul_(expand_(context, x));
    return contract_(context, gated, {.residual = &input});
  }

 private:
  std::optional<Linear> gate_;
  Linear expand_;
  Linear contract_;
  Activation activation_;
};

}  // namespace pinna::nn
