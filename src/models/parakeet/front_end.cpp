#include "models/parakeet/front_end.hpp"

#include <ATen/ops/constant_pad_nd.h>

#include <cmath>

namespace pinna::parakeet {
namespace {

nn::Linear load_projection(const Config& config, const nn::Weights& weights) {
  const std::int64_t bands = config.mel_bins >> config.halvings;
  const float factor = config.scales_input ? std::sqrt(static_cast<float>(config.width)) : 1;
  return {weights.context(),
          nn::scaled(nn::taps_first(
                         weights.matrix("weight", {config.width, config.channels * bands}), bands),
                     factor),
          nn::read_all(nn::scaled(weights.matrix("bias", {config.width}), factor))};
}

}  // namespace

FrontEnd::FrontEnd(const Config& config, const nn::Weights& weights)
    : config_(config),
      spectrum_(
          weights.context(),
          {.bands = config.mel_bins, .transform = 512, .window = nn::MelSpectrum::Window::hann}),
      first_(weights.context(), weights.matrix("layers.0.weight", {config.channels, 1, 3, 3}),
             weights.values("layers.0.bias", {config.channels}), nn::Linear::Rounding::forbidden),
      projection_(load_projection(config, weights / "linear")) {
  const std::int64_t channels = config.channels;
  for (std::int64_t i = 1; i < config.halvings; ++i) {
    const nn::Weights within = weights / "layers" / ((3 * i) - 1);
    const nn::Weights across = weights / "layers" / (3 * i);
    halvings_.push_back({{weights.context(),
                          within.matrix("weight", {channels, 1, 3, 3}),
                          within.values("bias", {channels}),
                          {3, 3, 2}},
                         {weights.context(), across.matrix("weight", {channels, channels, 1, 1}),
                          across.values("bias", {channels})}});
  }
}

at::Tensor FrontEnd::spectrogram(const nn::Context& context, std::span<const float> samples) const {
  constexpr std::size_t kTaps = nn::MelSpectrum::kTaps;
  constexpr std::size_t kHop = nn::MelSpectrum::kHop;
  std::vector<float> signal((((samples.size() / kHop) - 1) * kHop) +
                            kTaps);  // Each frame is centred on its hop.
  for (std::size_t i = 0; i < std::min(samples.size(), signal.size() - (kTaps / 2)); ++i) {
    signal[i + (kTaps / 2)] = samples[i] - (i > 0 ? config_.emphasis * samples[i - 1] : 0);
  }
  const at::Tensor levels = spectrum_(context, signal).squeeze(0).add_(0x1p-24).log_();
  levels.sub_(levels.mean(0, true));
  const at::Tensor spread = levels.square().sum(0, true).div_(levels.size(0) - 1).sqrt_();
  return levels.div_(spread.add_(1e-5)).to(context.dtype());
}

at::Tensor FrontEnd::operator()(const nn::Context& context, std::span<const float> samples) const {
  constexpr auto kRelu = nn::Activation::relu;
  const at::Tensor patches = at::constant_pad_nd(spectrogram(context, samples), {1, 1, 1, 1})
                                 .unfold(0, 3, 2)
                                 .unfold(1, 3, 2);
  at::Tensor x = first_(context, patches.flatten(2), {.activation = kRelu}).unsqueeze(0);
  for (const auto& [within_channels, across_channels] : halvings_) {
    x = within_channels(context, x);
    x = across_channels(context, x, {.activation = kRelu});
  }
  return projection_(context, x.squeeze(0).flatten(1));
}

}  // namespace pinna::parakeet
