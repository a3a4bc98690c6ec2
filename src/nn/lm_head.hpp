#pragma once

#include <optional>
#include <span>
#include <vector>

#include "nn/linear.hpp"

namespace pinna::nn {

/// A decoder's final norm, and the projection to logits.
class LmHead {
 public:
  /// `outliers` are input channels so large that 8-bit quantisation would wipe out the others. With
  /// kernels, they get a separate product in f32.
  LmHead(const Context& context, LayerNorm norm, const Matrix& table,
         std::span<const float> bias = {}, std::span<const std::int64_t> outliers = {});

  /// From [rows, width] to [rows, vocabulary].
  at::Tensor operator()(const Context& context, const at::Tensor& hidden) const;

  /// The table on the device, for an embedding that is tied to it. Undefined with kernels.
  [[nodiscard]] at::Tensor table() const { return projection_.tensor(); }

 private:
  LayerNorm norm_;
  Linear projection_;
  std::vector<std::int64_t> outliers_;
  std::optional<Linear> outlier_projection_;
};

}  // namespace pinna::nn
