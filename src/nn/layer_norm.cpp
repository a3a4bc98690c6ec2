#include "nn/layer_norm.hpp"

#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/rms_norm.h>
#include <ATen/ops/silu.h>

namespace pinna::nn {

void activate(const at::Tensor& values, Activation activation) {
  at::Tensor target = values;
  if (activation == Activation::gelu) at::gelu_(target);
  if (activation == Activation::gelu_tanh) at::gelu_(target, "tanh");
  if (activation == Activation::relu) target.relu_();
  if (activation == Activation::silu) at::silu_(target);
}

LayerNorm::LayerNorm(const Context& context, std::span<const float> scale,
                     std::span<const float> shift, double epsilon)
    : scale_(context.upload(scale)),
      shift_(shift.empty() ? at::Tensor() : context.upload(shift)),
      epsilon_(epsilon) {}

kernels::Norm LayerNorm::for_kernels() const {
  return {scale_.const_data_ptr<float>(),
          shift_.defined() ? shift_.const_data_ptr<float>() : nullptr,
          static_cast<float>(epsilon_)};
}

at::Tensor LayerNorm::operator()(const Context& context, const at::Tensor& input,
                                 Activation activation) const {
  const std::int64_t width = scale_.numel();
  if (context.cpu() == nullptr) {
    at::Tensor output = shift_.defined() ? at::layer_norm(input, {width}, scale_, shift_, epsilon_)
                                         : at::rms_norm(input, {width}, scale_, epsilon_);
    activate(output, activation);
    return output;
  }
  const at::Tensor rows = input.contiguous();
  at::Tensor output = context.empty(input.sizes());
  kernels::layer_norm(*context.cpu(), rows.const_data_ptr<float>(), rows.numel() / width, width,
                      for_kernels(), activation, output.mutable_data_ptr<float>());
  return output;
}

}  // namespace pinna::nn
