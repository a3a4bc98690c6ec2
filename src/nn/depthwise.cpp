#include "nn/depthwise.hpp"

#include <ATen/ops/_conv_depthwise2d.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/glu.h>

#include <numeric>

#include "kernels/depthwise.hpp"

namespace pinna::nn {
namespace {

// ATen would add the depthwise bias in a pass of its own, so it goes through the pointwise weights.
std::vector<float> both_biases(const SeparableConvolution::Weights& weights) {
  std::vector<float> sums = weights.pointwise_bias;
  const std::vector<float> matrix = read_all(weights.pointwise);
  const std::vector<float>& first = weights.depthwise_bias;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = std::inner_product(first.begin(), first.end(), &matrix[i * first.size()], sums[i]);
  }
  return sums;
}

}  // namespace

Depthwise::Depthwise(const Context& context, const Matrix& weights, std::span<const float> bias,
                     Shape shape)
    : shape_(shape),
      weights_(upload(context, context.cpu() != nullptr ? transposed(weights) : weights)),
      bias_(bias.empty() ? at::Tensor() : context.upload(bias)) {}

// Unlike cuDNN, ATen's own kernel takes any shape without a plan, and adds the bias itself.
at::Tensor Depthwise::by_channel(const at::Tensor& input) const {
  const std::int64_t channels = input.size(2);
  const at::Tensor image = input.permute({2, 0, 1}).contiguous().unsqueeze(0);
  const at::Tensor taps = weights_.view({channels, 1, 1, shape_.taps});
  const at::Tensor output = at::_conv_depthwise2d(image, taps, {1, shape_.taps}, bias_, {1, 1},
                                                  {0, shape_.taps / 2}, {1, 1});
  return output.squeeze(0).permute({1, 2, 0});
}

at::Tensor Depthwise::with_kernels(const Context& context, const at::Tensor& input,
                                   const Padding& padding, Activation activation) const {
  const auto axis = [&](std::int64_t inputs, std::int64_t taps) {
    return kernels::Axis{static_cast<std::size_t>(inputs), static_cast<std::size_t>(taps),
                         static_cast<std::size_t>(shape_.stride)};
  };
  const std::int64_t channels = bias_.numel();
  const at::Tensor places = input.reshape({-1, input.size(3)});
  const kernels::Axis columns = axis(input.size(2), shape_.column_taps);
  at::Tensor output =
      context.empty({1, static_cast<std::int64_t>(axis(input.size(1), shape_.taps).outputs()),
                     static_cast<std::int64_t>(columns.outputs()), channels});
  padding.for_sequences(input, [&](std::int64_t first, std::int64_t length) {
    kernels::depthwise(*context.cpu(),
                       {.input = places.const_data_ptr<float>() + (first * places.stride(0)),
                        .input_stride = static_cast<std::size_t>(places.stride(0)),
                        .rows = axis(length, shape_.taps),
                        .columns = columns,
                        .channels = static_cast<std::size_t>(channels),
                        .weights = weights_.const_data_ptr<float>(),
                        .bias = bias_.const_data_ptr<float>(),
                        .activation = activation,
                        .output = output.mutable_data_ptr<float>() + (first * channels),
                        .is_gated = shape_.is_gated});
  });
  return output;
}

at::Tensor Depthwise::operator()(const Context& context, const at::Tensor& input) const {
  if (context.cpu() != nullptr) return with_kernels(context, input, {}, Activation::none);
  const std::int64_t channels = input.size(3);
  return at::conv2d(input.permute({0, 3, 1, 2}),
                    weights_.view({channels, 1, shape_.taps, shape_.column_taps}), bias_,
                    shape_.stride, at::IntArrayRef{shape_.taps / 2, shape_.column_taps / 2}, 1,
                    channels)
      .permute({0, 2, 3, 1});
}

at::Tensor Depthwise::over_time(const Context& context, const at::Tensor& input,
                                const Padding& padding, Activation activation) const {
  if (context.cpu() != nullptr) {
    return with_kernels(context, input.unsqueeze(2), padding, activation).squeeze(2);
  }
  at::Tensor steps = shape_.is_gated ? at::glu(input) : input;
  if (padding.ends.any()) steps = padding.ends.zero(shape_.is_gated ? steps : steps.clone());
  at::Tensor output = context.is_accelerated() ? by_channel(steps)
                                               : (*this)(context, steps.unsqueeze(2)).squeeze(2);
  activate(output, activation);
  return output;
}

SeparableConvolution::SeparableConvolution(const Context& context, const Weights& weights,
                                           Depthwise::Shape shape)
    : depthwise_(context, weights.depthwise,
                 context.cpu() != nullptr ? weights.depthwise_bias : std::vector<float>(), shape),
      pointwise_(context, weights.pointwise,
                 context.cpu() != nullptr ? weights.pointwise_bias : both_biases(weights)) {}

}  // namespace pinna::nn
