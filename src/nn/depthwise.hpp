#pragma once

#include <span>

#include "nn/layer_norm.hpp"
#include "nn/matrix.hpp"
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

  /// `weights` has a row for each channel.
  Depthwise(const Context& context, const Matrix& weights, std::span<const float> bias,
            Shape shape);

  /// Over [batch, time, columns, channels].
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        Activation activation = Activation::none) const;
  /// Over [batch, time, channels], with a stride of 1. Steps past the end of a sequence count as
  /// zero.
  at::Tensor over_time(const Context& context, const at::Tensor& input, const Padding& padding,
                       Activation activation = Activation::none) const;

  /// The maximum number of values in one call to an accelerator's convolution.
  static constexpr std::int64_t kPieceValues = 1 << 23;

 private:
  [[nodiscard]] at::Tensor with_kernels(const Context& context, const at::Tensor& input,
                                        const Padding& padding, Activation activation) const;
  [[nodiscard]] at::Tensor with_aten(const Context& context, const at::Tensor& input,
                                     Activation activation) const;
  [[nodiscard]] at::Tensor convolve(const at::Tensor& input, std::int64_t time_padding) const;
  [[nodiscard]] at::Tensor convolve_in_pieces(const Context& context,
                                              const at::Tensor& input) const;

  Shape shape_;
  at::Tensor weights_;
  at::Tensor bias_;
};

}  // namespace pinna::nn
