#pragma once

#include <span>

#include "nn/layer_norm.hpp"
#include "nn/matrix.hpp"
#include "nn/padding.hpp"

namespace pinna::nn {

/// A convolution of each channel apart, with an odd number of taps and padded by half of them.
class Depthwise {
 public:
  struct Shape {
    std::int64_t taps = 1;
    std::int64_t column_taps = 1;
    std::int64_t stride = 1;  ///< Both ways.
    bool is_gated = false;    ///< The input has twice the channels, and first goes through a GLU.
  };

  /// `weights` has a row for each channel.
  Depthwise(const Context& context, const Matrix& weights, std::span<const float> bias,
            Shape shape);

  /// Over [batch, time, columns, channels].
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        Activation activation = Activation::none) const;
  /// Over [batch, time, channels]. What lies past an end counts as zero.
  at::Tensor over_time(const Context& context, const at::Tensor& input, const PastEnds& ends,
                       Activation activation = Activation::none) const;

  /// The most values in one call to an accelerator's convolution.
  static constexpr std::int64_t kPieceValues = 1 << 23;

 private:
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
