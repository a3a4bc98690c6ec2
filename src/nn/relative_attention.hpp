#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "nn/context.hpp"
#include "nn/linear.hpp"
#include "nn/matrix.hpp"
#include "nn/padding.hpp"

namespace pinna::nn {

/// Sinusoidal encodings of every relative position (query minus key) within `longest` steps, in
/// descending order. They are computed on first use, and shared by the layers.
class RelativePositions {
 public:
  RelativePositions(std::int64_t longest, std::int64_t width) : longest_(longest), width_(width) {}

  [[nodiscard]] std::int64_t longest() const { return longest_; }
  /// [2 * longest - 1, width]
  const at::Tensor& sinusoids(const Context& context);

 private:
  std::int64_t longest_;
  std::int64_t width_;
  at::Tensor sinusoids_;
};

/// Self-attention with relative positions, as in Transformer-XL and the Conformer.
class RelativeAttention {
 public:
  struct Weights {
    std::vector<float> content_bias;  ///< [width], as is `position_bias`.
    std::vector<float> position_bias;
    Matrix projection;  ///< From a distance's sinusoids to its key.
  };

  /// Computes the keys of all relative positions, once. `qkv` gives the queries, keys and values.
  RelativeAttention(const Context& context, std::int64_t heads, Linear qkv, const Weights& weights,
                    RelativePositions& distances);

  /// Maps [batch, time, width], where the time is `Context::aligned`. `norm` may be null.
  at::Tensor operator()(const Context& context, const at::Tensor& input, const LayerNorm* norm,
                        const Padding& padding) const;

 private:
  [[nodiscard]] at::Tensor position_scores(const Context& context, const at::Tensor& queries) const;

  Linear qkv_;
  std::int64_t heads_;
  std::int64_t longest_;
  at::Tensor content_bias_;
  at::Tensor position_bias_;
  std::variant<at::Tensor, kernels::PackedWeights> keys_;  // As a tensor, a row for each distance.
};

}  // namespace pinna::nn
