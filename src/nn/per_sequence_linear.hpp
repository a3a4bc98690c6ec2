#pragma once

#include <optional>
#include <span>
#include <vector>

#include "nn/linear.hpp"

namespace pinna::nn {

/// A linear layer with different weights for each sequence of a batch, computed in f32.
class PerSequenceLinear {
 public:
  struct Parameters {
    std::vector<float> weights;  ///< [output, input]
    std::vector<float> bias;
  };

  PerSequenceLinear(const Context& context, std::span<const Parameters> sequences);

  /// From [sequence, time, input] to [sequence, time, output], in the context's type.
  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        Activation activation) const;

 private:
  std::optional<Linear> single_;  // With kernels, which take one sequence.
  at::Tensor weights_;            // Otherwise: [sequence, padded input, output].
  at::Tensor bias_;
};

}  // namespace pinna::nn
