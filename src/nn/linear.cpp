#include "nn/linear.hpp"

#include <ATen/ops/constant_pad_nd.h>

#include "base/error.hpp"
#include "nn/product.hpp"

namespace pinna::nn {

Linear::Linear(const Context& context, const Matrix& weights, std::span<const float> bias,
               Rounding rounding)
    : inputs_(static_cast<std::int64_t>(weights.inputs)),
      outputs_(static_cast<std::int64_t>(weights.outputs)) {
  const Context held = rounding == Rounding::forbidden ? context.in_f32() : context;
  if (context.cpu() == nullptr) {
    weights_ = upload_aligned(held, weights);
  } else if (rounding == Rounding::allowed) {
    weights_ = context.packer().pack(weights, kernels::Bits::four);
  } else if (rounding == Rounding::to_8_bits) {
    weights_ = context.packer().pack(weights, kernels::Bits::eight);
  } else {
    weights_.emplace<kernels::FloatWeights>(weights);
  }
  if (!bias.empty()) bias_ = pad_columns(held.upload(bias), context.aligned(outputs_));
}

at::Tensor Linear::tensor() const {
  const auto* weights = std::get_if<at::Tensor>(&weights_);
  return weights != nullptr ? weights->slice(0, 0, outputs_).slice(1, 0, inputs_) : at::Tensor();
}

void Linear::move_bias_into(Linear& before) {
  constexpr std::int64_t kAdded = 64;  // Rows still begin on a cache line.
  constexpr double kConstant = 16;     // Every activation leaves it unchanged.
  if (!bias_.defined() || !before.bias_.defined() || bias_.is_cpu()) return;
  auto& first = std::get<at::Tensor>(before.weights_);
  auto& second = std::get<at::Tensor>(weights_);
  const std::int64_t hidden = first.size(0);
  first = at::constant_pad_nd(first, {0, 0, 0, kAdded});
  before.bias_ = at::constant_pad_nd(before.bias_, {0, kAdded}, kConstant);
  second = at::constant_pad_nd(second, {0, kAdded});
  second.select(1, hidden).copy_(std::exchange(bias_, {}).div_(kConstant));
  before.outputs_ = inputs_ = hidden + kAdded;
}

void Linear::add_to_bias(const at::Tensor& values) {
  const auto& weights = std::get<at::Tensor>(weights_);
  if (!bias_.defined()) bias_ = weights.new_zeros({weights.size(0)});
  bias_.narrow(0, 0, values.size(0)).add_(values);
}

at::Tensor Linear::with_aten(const Context& context, const at::Tensor& input,
                             const Fused& fused) const {
  const Product product{std::get<at::Tensor>(weights_), bias_};
  const at::Tensor rows = fused.norm != nullptr ? (*fused.norm)(context, input) : input;
  if (fused.residual != nullptr && fused.activation == Activation::none &&
      product.can_add_to(*fused.residual)) {
    product.add_to(*fused.residual, rows);
    return *fused.residual;
  }
  at::Tensor output = fused.is_convolved && context.is_accelerated()
                          ? product.by_channel(rows, fused.activation)
                          : product.rows(rows, fused.activation);
  if (output.size(-1) > outputs_) output = output.slice(-1, 0, outputs_);
  return fused.residual != nullptr ? add_widening(output, *fused.residual) : output;
}

kernels::LinearCall Linear::call_for(const Fused& fused, kernels::Norm& norm) const {
  if (fused.norm != nullptr) norm = fused.norm->for_kernels();
  return {.output_stride = static_cast<std::size_t>(outputs_),
          .norm = fused.norm != nullptr ? &norm : nullptr,
          .bias = bias_.defined() ? bias_.const_data_ptr<float>() : nullptr,
          .activation = fused.activation};
}

void Linear::on_rows(kernels::Cpu& cpu, const float* input, std::size_t rows, float* output,
                     const float* residual) const {
  const auto& packed = std::get<kernels::PackedWeights>(weights_);
  kernels::linear(cpu, packed,
                  {.input = input,
                   .rows = rows,
                   .input_stride = packed.inputs,
                   .output = output,
                   .output_stride = packed.outputs,
                   .bias = bias_.const_data_ptr<float>(),
                   .residual = residual});
}

at::Tensor Linear::feed_forward(const Context& context, const at::Tensor& input, const Fused& fused,
                                const Linear& contract) const {
  const auto* first = std::get_if<kernels::PackedWeights>(&weights_);
  const auto* second = std::get_if<kernels::PackedWeights>(&contract.weights_);
  const std::size_t rows = input.numel() / input.size(-1);
  if (first == nullptr || second == nullptr || !input.is_contiguous() ||
      !kernels::should_fuse_pair(*context.cpu(), rows)) {
    return contract(context, (*this)(context, input, fused), {.residual = &input});
  }
  at::Tensor output = context.empty(input.sizes());
  kernels::Norm norm;
  kernels::LinearCall widening = call_for(fused, norm);
  widening.input = input.const_data_ptr<float>();
  widening.rows = rows;
  widening.input_stride = first->inputs;
  kernels::LinearCall narrowing = contract.call_for({}, norm);
  narrowing.output = output.mutable_data_ptr<float>();
  narrowing.residual = widening.input;
  kernels::linear_pair(*context.cpu(), *first, widening, *second, narrowing);
  return output;
}

at::Tensor Linear::operator()(const Context& context, const at::Tensor& input,
                              const Fused& fused) const {
  if (context.cpu() == nullptr) return with_aten(context, input, fused);

  // A decoder's input is already a matrix, so its step avoids the cost of any ATen call here.
  at::Tensor rows = input.dim() == 2 ? input : input.reshape({-1, input.size(-1)});
  if (rows.stride(1) != 1) rows = rows.contiguous();
  at::DimVector shape(input.sizes());
  shape.back() = outputs_;
  at::Tensor output = context.empty(shape);
  const at::Tensor residual =
      fused.residual != nullptr ? fused.residual->contiguous() : at::Tensor();
  if (residual.defined() && residual.numel() != output.numel()) {
    fail(ErrorCode::internal, "a residual does not have its layer's shape");
  }
  kernels::Norm norm;
  kernels::LinearCall call = call_for(fused, norm);
  call.input = rows.const_data_ptr<float>();
  call.rows = rows.size(0);
  call.input_stride = rows.stride(0);
  call.output = output.mutable_data_ptr<float>();
  call.residual = residual.defined() ? residual.const_data_ptr<float>() : nullptr;
  if (const auto* packed = std::get_if<kernels::PackedWeights>(&weights_)) {
    kernels::linear(*context.cpu(), *packed, call);
  } else {
    kernels::linear(*context.cpu(), std::get<kernels::FloatWeights>(weights_), call);
  }
  return output;
}

at::Tensor add_widening(const at::Tensor& own, const at::Tensor& other) {
  return own.scalar_type() == other.scalar_type() ? own.add_(other) : own.add(other);
}

at::Tensor convolution_input(const at::Tensor& input, std::int64_t taps, std::int64_t stride) {
  const at::Tensor steps = input.contiguous();
  const std::int64_t time = steps.size(1);
  const std::int64_t channels = steps.size(2);
  return steps.as_strided({steps.size(0), ((time - taps) / stride) + 1, taps * channels},
                          {time * channels, stride * channels, 1});
}

}  // namespace pinna::nn
