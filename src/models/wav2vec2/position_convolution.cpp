#include "models/wav2vec2/position_convolution.hpp"

#include <algorithm>
#include <cmath>

#include "nn/padding.hpp"

namespace pinna::wav2vec2 {
namespace {

constexpr std::int64_t kSteps = nn::kNarrowConvolutionSteps;

// Resolves weight norm: a direction and a magnitude per tap, under either of PyTorch's namings.
nn::Matrix normed_weights(const Config& config, const nn::Weights& weights) {
  const std::int64_t taps = config.position_taps;
  const bool parametrized = weights.has("parametrizations.weight.original0");
  const auto lengths =
      weights.values(parametrized ? "parametrizations.weight.original0" : "weight_g", {1, 1, taps});
  auto values = weights.values(parametrized ? "parametrizations.weight.original1" : "weight_v",
                               {config.width, config.width / config.position_groups, taps});
  std::vector<double> factors(taps);
  for (std::size_t row = 0; row < values.size(); row += taps) {
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      factors[tap] += values[row + tap] * values[row + tap];
    }
  }
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    factors[tap] = lengths[tap] / std::sqrt(factors[tap]);
  }
  for (std::size_t row = 0; row < values.size(); row += taps) {
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      values[row + tap] *= static_cast<float>(factors[tap]);
    }
  }
  return nn::taps_first(nn::host_matrix(std::move(values), config.width), taps);
}

// Gives the weights of `steps` consecutive outputs, over all the inputs that any of them reads.
nn::Matrix for_several_steps(nn::Matrix one, std::size_t steps) {
  const std::size_t channels = one.outputs;
  const std::size_t width = one.inputs + ((steps - 1) * channels);
  return {steps * channels, width,
          [one = std::move(one), channels, width](std::size_t first, std::size_t rows, float* out) {
            std::fill_n(out, rows * width, 0.0F);
            for (std::size_t row = first; row < first + rows; ++row, out += width) {
              one.read(row % channels, 1, out + (row / channels * channels));
            }
          }};
}

}  // namespace

PositionConvolution::PositionConvolution(const Config& config, const nn::Weights& weights)
    : taps_(config.position_taps) {
  const nn::Matrix all = normed_weights(config, weights);
  const auto bias = weights.values("bias", {config.width});
  const std::size_t channels = config.width / config.position_groups;
  for (std::size_t first = 0; first < bias.size(); first += channels) {
    std::vector<float> biases(kSteps * channels);
    for (std::size_t i = 0; i < biases.size(); ++i) biases[i] = bias[first + (i % channels)];
    groups_.emplace_back(weights.context(),
                         for_several_steps(nn::slice_rows(all, first, channels), kSteps), biases);
  }
}

void PositionConvolution::add_to(const nn::Context& context, const at::Tensor& frames) const {
  const std::int64_t channels = frames.size(2) / std::ssize(groups_);
  const std::int64_t time = frames.size(1);
  const std::int64_t taps = taps_ + kSteps - 1;
  const std::int64_t after = ((time - 1) / kSteps * kSteps) + taps - (taps_ / 2) - time;
  for (std::int64_t i = 0; i < std::ssize(groups_); ++i) {
    const at::Tensor group = frames.narrow(2, i * channels, channels);
    const at::Tensor rows =
        nn::convolution_input(nn::pad_steps(context, group, taps_ / 2, after), taps, kSteps);
    const at::Tensor output = groups_[i](context, rows, {.activation = nn::Activation::gelu});
    group.add_(output.reshape({frames.size(0), -1, channels}).narrow(1, 0, time));
  }
}

}  // namespace pinna::wav2vec2
