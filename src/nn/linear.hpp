#pragma once

#include <span>
#include <variant>

#include "nn/context.hpp"
#include "nn/layer_norm.hpp"
#include "nn/matrix.hpp"

namespace pinna::nn {

/// The operations around a matrix product that the kernels fuse into it.
struct Fused {
  const LayerNorm* norm = nullptr;  ///< Applied to the input.
  Activation activation = Activation::none;
  const at::Tensor* residual = nullptr;  ///< Added last. It may be overwritten with the result.
  /// The output goes to `Depthwise::over_time`, so an accelerator stores it channel by channel.
  bool is_convolved = false;
};

class Linear {
 public:
  enum class Rounding {
    allowed,     ///< To 8 or 4 bits with kernels, and otherwise to the context's type.
    to_8_bits,   ///< Like `allowed`, but never to 4 bits. Used for logits, for example.
    to_16_bits,  ///< To the context's type only.
    forbidden,   ///< The weights and the output are f32 in every context.
  };

  /// `bias` may be empty.
  Linear(const Context& context, const Matrix& weights, std::span<const float> bias,
         Rounding rounding = Rounding::allowed);

  /// Maps the last dimension. The input may be of any type, and a residual of a wider type keeps
  /// that type. On an accelerator, the output's rows may not be contiguous.
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        const Fused& fused = {}) const;

  /// Returns input + contract(this layer(input)). The kernels can fuse both products, so that the
  /// intermediate activations are never stored in full.
  [[nodiscard]] at::Tensor feed_forward(const Context& context, const at::Tensor& input,
                                        const Fused& fused, const Linear& contract) const;

  /// A product on an accelerator can add either a bias or a residual. This moves the bias into the
  /// weights of a new input, which `before` makes constant through any activation.
  void move_bias_into(Linear& before);
  /// Adds to the bias of the first outputs. Not for a context with kernels.
  void add_to_bias(const at::Tensor& values);

  /// The weights as a matrix; undefined in a context with kernels.
  [[nodiscard]] at::Tensor tensor() const;
  [[nodiscard]] at::Tensor bias() const { return bias_.slice(0, 0, outputs_); }

  /// For a loop of small steps on the kernels. It needs packed weights and contiguous rows.
  void on_rows(kernels::Cpu& cpu, const float* input, std::size_t rows, float* output,
               const float* residual) const;

 private:
  /// Fills in a kernel call, except for its input and output. `norm` must outlive the call.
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
/// a convolution.
at::Tensor convolution_input(const at::Tensor& input, std::int64_t taps, std::int64_t stride);

/// How many steps of a convolution with few outputs one row of a product should give. For a single
/// step, more would be spent on quantising or copying the row than on multiplying it.
inline constexpr std::int64_t kNarrowConvolutionSteps = 4;

}  // namespace pinna::nn
