#pragma once

#include <span>

#include "nn/linear.hpp"
#include "nn/padding.hpp"

namespace pinna::nn {

/// A depthwise convolution, with an odd number of taps and padded by half of them.
class Depthwise {
 public:
  struct Shape {
    std::int64_t taps = 1;
    std::int64_t column_taps = 1;
    std::int64_t stride = 1;  ///< Along both time and columns.
    bool is_gated = false;    ///< The input has twice the channels, and first goes through a GLU.
  };

  /// `weights` has a row for each channel. Only the kernels need a `bias`.
  Depthwise(const Context& context, const Matrix& weights, std::span<const float> bias,
            Shape shape);

  /// Over [batch, time, columns, channels], with no gate. cuDNN makes a plan for each new shape.
  at::Tensor operator()(const Context& context, const at::Tensor& input) const;
  /// Over [batch, time, channels], with a stride of 1. Steps past the end of a sequence count as
  /// zero. An accelerator works channel by channel, and its output is stored that way.
  at::Tensor over_time(const Context& context, const at::Tensor& input, const Padding& padding,
                       Activation activation = Activation::none) const;

 private:
  [[nodiscard]] at::Tensor with_kernels(const Context& context, const at::Tensor& input,
                                        const Padding& padding, Activation activation) const;
  [[nodiscard]] at::Tensor by_channel(const at::Tensor& input) const;

  Shape shape_;
  at::Tensor weights_;
  at::Tensor bias_;
};

/// A depthwise convolution over [batch, time, columns, channels], and then a pointwise one.
class SeparableConvolution {
 public:
  struct Weights {
    Matrix depthwise;
    std::vector<float> depthwise_bias;
    Matrix pointwise;
    std::vector<float> pointwise_bias;
  };

  SeparableConvolution(const Context& context, const Weights& weights, Depthwise::Shape shape);

  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        Activation activation) const {
    return pointwise_(context, depthwise_(context, input), {.activation = activation});
  }

 private:
  Depthwise depthwise_;
  Linear pointwise_;
};

}  // namespace pinna::nn
