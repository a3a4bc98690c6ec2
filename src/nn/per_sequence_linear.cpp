#include "nn/per_sequence_linear.hpp"

#include <ATen/ops/baddbmm.h>

#include <algorithm>

namespace pinna::nn {

PerSequenceLinear::PerSequenceLinear(const Context& context,
                                     std::span<const Parameters> sequences) {
  const Parameters& first = sequences.front();
  const std::int64_t outputs = std::ssize(first.bias);
  if (context.cpu() != nullptr) {
    single_.emplace(context, host_matrix(first.weights, outputs), first.bias,
                    Linear::Rounding::forbidden);
    return;
  }
  const auto stacked = [&](std::vector<float> Parameters::* part) {
    const auto fill = [&](std::size_t i, std::span<float> row) {
      return copy_to_start(sequences[i].*part, row);
    };
    return context.upload_rows(std::ssize(sequences), std::ssize(first.*part), fill)
        .view({std::ssize(sequences), outputs, -1});
  };
  const std::int64_t inputs = context.aligned(std::ssize(first.weights) / outputs);
  weights_ = pad_columns(stacked(&Parameters::weights), inputs).transpose(1, 2);
  bias_ = stacked(&Parameters::bias).transpose(1, 2);
}

at::Tensor PerSequenceLinear::operator()(const Context& context, const at::Tensor& input,
                                         Activation activation) const {
  if (single_) {
    require_one_sequence(input);
    return (*single_)(context, input, {.activation = activation});
  }
  const at::Tensor output = at::baddbmm(bias_, pad_columns(input, weights_.size(1)), weights_);
  activate(output, activation);
  return output.to(context.dtype());
}

}  // namespace pinna::nn
