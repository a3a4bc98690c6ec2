#include "nn/product.hpp"

#include <ATen/ops/_addmm_activation.h>
#include <ATen/ops/bmm.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/linear.h>

#include "nn/matrix.hpp"

namespace pinna::nn {
namespace {

// cuBLAS's fastest kernels need each row or column to begin on 16 bytes.
bool is_aligned(std::int64_t stride) {
  return stride % Context::kAlignment == 0;
}

// [rows, inputs], in the weights' type and width. It is a view if cuBLAS can read that well.
at::Tensor as_matrix(const at::Tensor& input, const at::Tensor& weights) {
  const std::int64_t width = weights.size(1);
  const at::Tensor typed = input.to(weights.scalar_type());
  if (typed.size(-1) < width) return pad_columns(typed, width).view({-1, width});
  const at::Tensor matrix = typed.reshape({-1, width});
  return matrix.stride(0) == 1 && is_aligned(matrix.stride(1)) ? matrix : matrix.contiguous();
}

at::Tensor shaped_like(const at::Tensor& input, const at::Tensor& matrix) {
  return matrix.unflatten(0, input.sizes().slice(0, input.dim() - 1));
}

// cuBLAS applies the tanh form of GELU. It is within 0.0005 of the exact one, which is about the
// rounding of 16 bits.
bool fuses(Activation activation, const at::Tensor& weights) {
  const bool is_gelu = activation == Activation::gelu || activation == Activation::gelu_tanh;
  return !weights.is_cpu() &&
         (activation == Activation::relu || (is_gelu && weights.element_size() == 2));
}

// A convolution's rows overlap, which cuBLAS forbids, but every nth row is a plain matrix. Returns
// that n, or 0 if a copy is better. Such products cannot add a bias or activation themselves.
std::int64_t phases_of(const at::Tensor& input, const Product& product) {
  constexpr std::int64_t kMostPhases = 4;
  const at::Tensor& weights = product.weights;
  if (input.is_cpu() || input.dim() != 3 || input.is_contiguous() || input.stride(2) != 1 ||
      input.size(2) != weights.size(1) || input.scalar_type() != weights.scalar_type() ||
      !is_aligned(input.stride(0) | input.stride(1) | input.storage_offset()) ||
      (product.bias.defined() && weights.size(1) <= 2 * weights.size(0))) {
    return 0;
  }
  const std::int64_t phases = ((input.size(2) - 1) / input.stride(1)) + 1;
  return phases <= std::min(kMostPhases, input.size(1)) ? phases : 0;
}

at::Tensor in_phases(const at::Tensor& input, const at::Tensor& weights, std::int64_t phases) {
  at::Tensor output = at::empty({input.size(0), input.size(1), weights.size(0)}, input.options());
  for (std::int64_t phase = 0; phase < phases; ++phase) {
    at::Tensor part = output.slice(1, phase, {}, phases);
    at::bmm_out(part, input.slice(1, phase, {}, phases),
                weights.t().expand({input.size(0), -1, -1}));
  }
  return output;
}

at::Tensor finished(const at::Tensor& output, const at::Tensor& bias, Activation activation) {
  if (bias.defined()) output.add_(bias);
  activate(output, activation);
  return output;
}

}  // namespace

at::Tensor Product::rows(const at::Tensor& input, Activation activation) const {
  if (const std::int64_t phases = phases_of(input, *this); phases > 0) {
    return finished(in_phases(input, weights, phases), bias, activation);
  }
  const at::Tensor matrix = as_matrix(input, weights);
  if (bias.defined() && fuses(activation, weights)) {
    return shaped_like(input, at::_addmm_activation(bias, matrix, weights.t(), 1, 1,
                                                    /*use_gelu=*/activation != Activation::relu));
  }
  return finished(shaped_like(input, at::linear(matrix, weights, bias)), {}, activation);
}

at::Tensor Product::by_channel(const at::Tensor& input, Activation activation) const {
  const at::Tensor matrix = as_matrix(input, weights);
  return finished(shaped_like(input, weights.mm(matrix.t()).t()), bias, activation);
}

bool Product::can_add_to(const at::Tensor& residual) const {
  return !bias.defined() && residual.scalar_type() == weights.scalar_type() &&
         residual.size(-1) == weights.size(0) && residual.is_contiguous();
}

void Product::add_to(const at::Tensor& residual, const at::Tensor& input) const {
  residual.view({-1, weights.size(0)}).addmm_(as_matrix(input, weights), weights.t());
}

}  // namespace pinna::nn
