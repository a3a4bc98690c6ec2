#pragma once

#include <span>

#include "nn/layer_norm.hpp"
#include "nn/matrix.hpp"

namespace pinna::nn {

/// A convolution of each channel apart, with an odd number of taps and padded by half of them.
class Depthwise {
 public:
  struct Shape {
    std::int64_t taps = 1;
    std::int64_t column_taps = 1;
    std::int64_t stride = 1;  ///< Both ways.
  };

  /// `weights` has a row for each channel.
  Depthwise(const Context& context, const Matrix& weights, std::span<const float> bias,
            Shape shape);

  /// Over [batch, time, columns, channels].
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        Activation activation = Activation::none) const;
  /// Over [batch, time, channels]. What `mask`, a `padding_mask`, hides counts as zero.
  at::Tensor over_time(const Context& context, const at::Tensor& input, const at::Tensor& mask,
                       Activation activation = Activation::none) const;

 private:
  Shape shape_;
  at::Tensor weights_;
  at::Tensor bias_;
};

}  // namespace pinna::nn
