#pragma once

#include <span>
#include <variant>

#include "nn/context.hpp"
#include "nn/layer_norm.hpp"
#include "nn/matrix.hpp"

namespace pinna::nn {

/// The steps around a product, which the kernels do in the same pass.
struct Fused {
  const LayerNorm* norm = nullptr;  ///< Of the input.
  Activation activation = Activation::none;
  const at::Tensor* residual = nullptr;  ///< Added last.
};

class Linear {
 public:
  enum class Rounding {
    allowed,     ///< To 8 or 4 bits with kernels, and otherwise to the context's type.
    to_8_bits,   ///< Likewise, but never to 4, as for logits.
    to_16_bits,  ///< To the context's type only.
    forbidden,   ///< The weights and the output are f32 in every context.
  };

  /// `bias` may be empty.
  Linear(const Context& context, const Matrix& weights, std::span<const float> bias,
         Rounding rounding = Rounding::allowed);

  /// Maps the last dimension. The input may be of any type, and a wider residual stays as wide.
  /// On an accelerator, there may be gaps between the output's rows.
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        const Fused& fused = {}) const;

  /// The input plus `contract` of this layer's output, which the kernels need not hold whole.
  [[nodiscard]] at::Tensor feed_forward(const Context& context, const at::Tensor& input,
                                        const Fused& fused, const Linear& contract) const;

  /// The weights as a matrix; undefined in a context with kernels.
  [[nodiscard]] at::Tensor tensor() const;
  [[nodiscard]] at::Tensor bias() const { return bias_.slice(0, 0, outputs_); }

  /// For a loop of small steps on the kernels, with packed weights and rows that adjoin.
  void on_rows(kernels::Cpu& cpu, const float* input, std::size_t rows, float* output,
               const float* residual) const;

 private:
  /// All but its input and output. `norm` must outlive it.
  [[nodiscard]] kernels::LinearCall call_for(const Fused& fused, kernels::Norm& norm) const;
  [[nodiscard]] at::Tensor with_aten(const Context& context, const at::Tensor& input,
                                     const Fused& fused) const;

  std::variant<at::Tensor, kernels::PackedWeights, kernels::FloatWeights> weights_;
  at::Tensor bias_;
  std::int64_t inputs_;
  std::int64_t outputs_;
};

/// The sum in the wider of the two types. It may overwrite `own`.
at::Tensor add_widening(const at::Tensor& own, const at::Tensor& other);

/// Views [batch, time, channels] as overlapping rows of `taps` steps, so that a `Linear` over it is
/// a convolution. `padding` steps of zeros are added at both ends.
at::Tensor convolution_input(const at::Tensor& input, std::int64_t taps, std::int64_t stride,
                             std::int64_t padding = 0);

}  // namespace pinna::nn
