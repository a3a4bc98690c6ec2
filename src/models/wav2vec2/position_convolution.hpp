#pragma once

#include <vector>

#include "models/wav2vec2/config.hpp"
#include "nn/weights.hpp"

namespace pinna::wav2vec2 {

/// wav2vec2's positional embedding: a wide, grouped convolution.
class PositionConvolution {
 public:
  PositionConvolution(const Config& config, const nn::Weights& weights);

  /// Adds its output to [batch, time, width], whose padding must be zero.
  void add_to(const nn::Context& context, const at::Tensor& frames) const;

 private:
  std::int64_t taps_;
  std::vector<nn::Linear> groups_;
};

}  // namespace pinna::wav2vec2
