#include "nn/depthwise.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/glu.h>

#include <algorithm>

#include "kernels/depthwise.hpp"

namespace pinna::nn {

Depthwise::Depthwise(const Context& context, const Matrix& weights, std::span<const float> bias,
                     Shape shape)
    : shape_(shape),
      weights_(upload(context, context.cpu() != nullptr ? transposed(weights) : weights)),
      bias_(context.upload(bias)) {}

at::Tensor Depthwise::convolve(const at::Tensor& input, std::int64_t time_padding) const {
  const std::int64_t channels = input.size(3);
  return at::conv2d(input.permute({0, 3, 1, 2}),
                    weights_.view({channels, 1, shape_.taps, shape_.column_taps}), bias_,
                    shape_.stride, at::IntArrayRef{time_padding, shape_.column_taps / 2}, 1,
                    channels)
      .permute({0, 2, 3, 1});
}

// The sequences are concatenated with zeros between them, and the result is cut into pieces of a
// fixed size. cuDNN then plans only once, whatever the batch size and length.
at::Tensor Depthwise::convolve_in_pieces(const Context& context, const at::Tensor& input) const {
  constexpr std::int64_t kLongestPiece = 4096;
  const std::int64_t batch = input.size(0);
  const std::int64_t time = input.size(1);
  const std::int64_t margin = shape_.taps / 2;
  const std::int64_t stride = shape_.stride;
  // `period` and `piece` count output steps.
  const std::int64_t period = (time + margin + stride - 1) / stride;
  const std::int64_t piece = std::clamp<std::int64_t>(
      kPieceValues / (stride * input.size(2) * input.size(3)), 1, kLongestPiece);
  const std::int64_t pieces = ((batch * period) + piece - 1) / piece;
  const at::Tensor line =
      context.empty({(pieces * piece * stride) + (2 * margin), input.size(2), input.size(3)})
          .zero_();
  line.narrow(0, margin, batch * period * stride)
      .unflatten(0, {batch, -1})
      .narrow(1, 0, time)
      .copy_(input);
  std::vector<at::Tensor> outputs(pieces);
  for (std::int64_t i = 0; i < pieces; ++i) {
    const std::int64_t length = ((piece - 1) * stride) + shape_.taps;
    outputs[i] = convolve(line.narrow(0, i * piece * stride, length).unsqueeze(0), 0).squeeze(0);
  }
  return (pieces == 1 ? outputs.front() : at::cat(outputs))
      .narrow(0, 0, batch * period)
      .unflatten(0, {batch, period})
      .narrow(1, 0, ((time - 1) / stride) + 1);
}

at::Tensor Depthwise::with_aten(const Context& context, const at::Tensor& input,
                                Activation activation) const {
  at::Tensor output = context.is_accelerated() ? convolve_in_pieces(context, input)
                                               : convolve(input, shape_.taps / 2);
  activate(output, activation);
  return output;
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

at::Tensor Depthwise::operator()(const Context& context, const at::Tensor& input,
                                 Activation activation) const {
  if (context.cpu() != nullptr) return with_kernels(context, input, {}, activation);
  return with_aten(context, shape_.is_gated ? at::glu(input) : input, activation);
}

at::Tensor Depthwise::over_time(const Context& context, const at::Tensor& input,
                                const Padding& padding, Activation activation) const {
  if (context.cpu() != nullptr) {
    return with_kernels(context, input.unsqueeze(2), padding, activation).squeeze(2);
  }
  if (!padding.ends.any()) return (*this)(context, input.unsqueeze(2), activation).squeeze(2);
  const at::Tensor steps = padding.ends.zero(shape_.is_gated ? at::glu(input) : input.clone());
  return with_aten(context, steps.unsqueeze(2), activation).squeeze(2);
}

}  // namespace pinna::nn
