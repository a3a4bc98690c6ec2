#include "models/wav2vec2/feature_extractor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinna::wav2vec2 {
namespace {

constexpr double kEpsilon = 1e-5;

void standardize(std::span<float> samples) {
  const auto count = static_cast<double>(samples.size());
  const double mean = std::reduce(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const float sample : samples) squares += (sample - mean) * (sample - mean);
  const double scale = 1 / std::sqrt((squares / count) + 1e-7);
  for (float& sample : samples) sample = static_cast<float>((sample - mean) * scale);
}

// The mean and covariance of the inputs to a convolution's taps.
struct TapStatistics {
  TapStatistics(std::span<const float> samples, std::size_t taps, std::size_t stride)
      : mean(taps), covariance(taps * taps) {
    double count = 0;
    for (std::size_t start = 0; start + taps <= samples.size(); start += stride, ++count) {
      for (std::size_t i = 0; i < taps; ++i) {
        const double value = samples[start + i];
        mean[i] += value;
        for (std::size_t j = 0; j <= i; ++j) {
          covariance[(i * taps) + j] += value * samples[start + j];
        }
      }
    }
    for (std::size_t i = 0; i < taps; ++i) {
      mean[i] /= count;
      for (std::size_t j = 0; j < i; ++j) covariance[(j * taps) + i] = covariance[(i * taps) + j];
    }
    for (std::size_t i = 0; i < covariance.size(); ++i) {
      covariance[i] = (covariance[i] / count) - (mean[i / taps] * mean[i % taps]);
    }
  }

  std::vector<double> mean;
  std::vector<double> covariance;
};

}  // namespace

FeatureExtractor::FeatureExtractor(const Config& config, const nn::Weights& weights)
    : config_(config) {
  const auto& shapes = config.convolutions;
  const std::int64_t channels = shapes.front().channels;
  const nn::Weights first = weights / "conv_layers.0";
  first_weights_ = first.values("conv.weight", {channels, 1, shapes.front().taps});
  first_bias_ = config.convolution_bias ? first.values("conv.bias", {channels})
                                        : std::vector<float>(channels);
  if (config.group_norm) {
    group_scale_ = first.values("layer_norm.weight", {channels});
    group_shift_ = first.values("layer_norm.bias", {channels});
  }
  for (std::int64_t i = 0; i < std::ssize(shapes); ++i) {
    const nn::Weights layer = weights / "conv_layers" / i;
    if (i > 0) {
      later_layers_.push_back((layer / "conv")
                                  .convolution(shapes[i].channels, shapes[i - 1].channels,
                                               shapes[i].taps, config.convolution_bias));
    }
    if (!config.group_norm) {
      layer_norms_.push_back((layer / "layer_norm").layer_norm(shapes[i].channels, kEpsilon));
    }
  }
}

// The group norm needs each channel's mean and variance over the whole window. The layer is
// linear, so they follow from the statistics of its input, and the norm folds into its weights.
FeatureExtractor::Filters FeatureExtractor::first_filters(std::span<const float> samples) const {
  std::vector<float> weights = first_weights_;
  std::vector<float> bias = first_bias_;
  if (config_.group_norm) {
    const std::size_t taps = config_.convolutions.front().taps;
    const TapStatistics seen(samples, taps, config_.convolutions.front().stride);
    for (std::size_t channel = 0; channel < bias.size(); ++channel) {
      const std::span row = std::span(weights).subspan(channel * taps, taps);
      double variance = 0;
      for (std::size_t i = 0; i < seen.covariance.size(); ++i) {
        variance += seen.covariance[i] * row[i / taps] * row[i % taps];
      }
      const double mean = std::inner_product(row.begin(), row.end(), seen.mean.begin(), 0.0);
      const double scale = group_scale_[channel] / std::sqrt(std::max(variance, 0.0) + kEpsilon);
      bias[channel] = static_cast<float>(group_shift_[channel] - (mean * scale));
      for (float& weight : row) weight = static_cast<float>(weight * scale);
    }
  }
  return {std::move(weights), std::move(bias)};
}

at::Tensor FeatureExtractor::operator()(const nn::Context& context, runner::Windows windows) const {
  const std::int64_t count = std::ssize(windows);
  const std::int64_t longest = std::ranges::max(runner::lengths_of(windows, std::identity()));
  std::vector<Filters> filters(count);
  const at::Tensor waves = context.upload_rows(count, longest, [&](std::size_t i, auto row) {
    const std::span samples = nn::copy_to_start(windows[i]->samples, row);
    if (config_.normalizes_input) standardize(samples);
    filters[i] = first_filters(samples);
    return samples;
  });
  const auto activation = config_.group_norm ? nn::Activation::gelu : nn::Activation::none;
  // The first layer stays in f32: 16 bits would blur the small sample differences that it computes.
  const nn::PerSequenceLinear first(context, filters);

  const std::int64_t frames = config_.frames(longest);
  at::Tensor features = context.empty({count, frames, config_.convolutions.back().channels});
  for (std::int64_t frame = 0; frame < frames; frame += kChunkFrames) {
    const std::int64_t piece = std::min(kChunkFrames, frames - frame);
    at::Tensor x =
        waves.narrow(1, frame * config_.hop, ((piece - 1) * config_.hop) + config_.receptive_field)
            .unsqueeze(2);
    for (std::size_t i = 0; i < config_.convolutions.size(); ++i) {
      x = nn::convolution_input(x, config_.convolutions[i].taps, config_.convolutions[i].stride);
      x = i == 0 ? first(context, x, activation)
                 : later_layers_[i - 1](context, x, {.activation = activation});
      if (!config_.group_norm) x = layer_norms_[i](context, x, nn::Activation::gelu);
    }
    features.narrow(1, frame, piece).copy_(x);
  }
  return features;
}

}  // namespace pinna::wav2vec2
