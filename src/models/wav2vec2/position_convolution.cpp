#include "models/wav2vec2/position_convolution.hpp"

#include <cmath>

namespace pinna::wav2vec2 {
namespace {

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

}  // namespace

PositionConvolution::PositionConvolution(const Config& config, const nn::Weights& weights)
    : taps_(config.position_taps) {
  const nn::Matrix all = normed_weights(config, weights);
  const auto bias = weights.values("bias", {config.width});
  const std::size_t channels = config.width / config.position_groups;
  for (std::size_t first = 0; first < bias.size(); first += channels) {
    groups_.emplace_back(weights.context(), nn::slice_rows(all, first, channels),
                         std::span(bias).subspan(first, channels));
  }
}

void PositionConvolution::add_to(const nn::Context& context, const at::Tensor& frames) const {
  const std::int64_t channels = frames.size(2) / std::ssize(groups_);
  for (std::int64_t i = 0; i < std::ssize(groups_); ++i) {
    const at::Tensor group = frames.narrow(2, i * channels, channels);
    // An even number of taps gives one step too many.
    const at::Tensor rows =
        nn::convolution_input(group, taps_, 1, taps_ / 2).narrow(1, 0, frames.size(1));
    group.add_(groups_[i](context, rows, {.activation = nn::Activation::gelu}));
  }
}

}  // namespace pinna::wav2vec2
