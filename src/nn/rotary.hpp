#pragma once

#include <span>

#include "nn/embedding.hpp"

namespace pinna::nn {

/// The table of rotary position embedding (RoPE): for each position, the factors that `Rotary`
/// takes. Dimension `d` of a head turns with dimension `d + head_size / 2`.
Matrix rotary_table(std::int64_t positions, std::int64_t head_size, double base);

/// Turns one layer's query and key heads by their positions.
class Rotary {
 public:
  /// `gains` is [head][dimension] for an RMSNorm of each head that comes first, or empty.
  Rotary(const Context& context, std::int64_t heads, std::span<const float> gains, double epsilon);

  /// Overwrites the heads at the start of each row of `qkv`. `factors` has a row of the table for
  /// each.
  void operator()(const Context& context, const at::Tensor& qkv, const at::Tensor& factors) const;

 private:
  std::int64_t heads_;
  at::Tensor gains_;
  double epsilon_;
};

}  // namespace pinna::nn
