#include "models/parakeet/front_end.hpp"

#include <ATen/ops/constant_pad_nd.h>

#include <algorithm>
#include <cmath>

#include "nn/tiling.hpp"

namespace pinna::parakeet {
namespace {

nn::Linear load_projection(const EncoderConfig& config, const nn::Weights& weights) {
  const std::int64_t bands = config.mel_bins >> config.subsampling_stages;
  const float factor = config.scales_input ? std::sqrt(static_cast<float>(config.width)) : 1;
  return {weights.context(),
          nn::scaled(nn::taps_first(
                         weights.matrix("weight", {config.width, config.channels * bands}), bands),
                     factor),
          nn::read_all(nn::scaled(weights.matrix("bias", {config.width}), factor))};
}

}  // namespace

FrontEnd::FrontEnd(const EncoderConfig& config, const nn::Weights& weights)
    : config_(config),
      spectrum_(
          weights.context(),
          {.bands = config.mel_bins, .transform = 512, .window = nn::MelSpectrum::Window::hann}),
      first_(weights.context(), weights.matrix("layers.0.weight", {config.channels, 1, 3, 3}),
             weights.values("layers.0.bias", {config.channels}), nn::Linear::Rounding::to_16_bits),
      projection_(load_projection(config, weights / "linear")) {
  const std::int64_t channels = config.channels;
  for (std::int64_t i = 1; i < config.subsampling_stages; ++i) {
    const nn::Weights within = weights / "layers" / ((3 * i) - 1);
    const nn::Weights across = weights / "layers" / (3 * i);
    stages_.push_back(
        {weights.context(),
         {within.matrix("weight", {channels, 1, 3, 3}), within.values("bias", {channels}),
          across.matrix("weight", {channels, channels, 1, 1}), across.values("bias", {channels})},
         {3, 3, 2}});
  }
  nn::plan_tiles(weights.context(), config.mel_bins, stride(),
                 std::bind_front(&FrontEnd::subsample, this, std::cref(weights.context())));
}

at::Tensor FrontEnd::spectrogram(const nn::Context& context, runner::Windows windows,
                                 std::span<const std::int64_t> steps) const {
  constexpr std::size_t kTaps = nn::MelSpectrum::kTaps;
  const std::int64_t longest = std::ranges::max(steps);
  const auto emphasize = [&](std::size_t window, std::span<float> signal) {
    const std::vector<float>& samples = windows[window]->samples;
    const std::span centred = signal.subspan(kTaps / 2);  // Each frame is centred on its hop.
    const std::size_t count = std::min(samples.size(), centred.size());
    const float factor = config_.preemphasis;
    centred[0] = samples[0];
    for (std::size_t i = 1; i < count; ++i) centred[i] = samples[i] - (factor * samples[i - 1]);
    return centred.first(count);
  };
  const at::Tensor signals = context.upload_rows(
      std::ssize(windows), ((longest - 1) * nn::MelSpectrum::kHop) + nn::MelSpectrum::kTaps,
      emphasize);
  const nn::PaddingMask ends(context, steps, longest);
  const at::Tensor counts = context.upload(steps).to(at::kFloat).view({-1, 1, 1});
  const at::Tensor levels = ends.zero(spectrum_(context, signals).add_(0x1p-24).log_());
  ends.zero(levels.sub_(levels.sum(1, true).div_(counts)));
  const at::Tensor spread = levels.norm(2, 1, true).div_(counts.sub(1).sqrt_());
  return levels.div_(spread.add_(1e-5)).to(context.dtype());
}

at::Tensor FrontEnd::subsample(const nn::Context& context, const at::Tensor& levels,
                               std::vector<std::int64_t> steps) const {
  constexpr auto kRelu = nn::Activation::relu;
  const at::Tensor patches =
      at::constant_pad_nd(levels, {1, 1, 1, 1}).unfold(1, 3, 2).unfold(2, 3, 2);
  at::Tensor x = first_(context, patches.flatten(3), {.activation = kRelu});
  for (const nn::SeparableConvolution& stage : stages_) {
    for (std::int64_t& count : steps) count = (count + 1) / 2;
    nn::zero_step_after(context, x, steps);
    x = stage(context, x, kRelu);
  }
  return x.flatten(2);
}

// The first convolution's output is 100 MB for a whole window, hence the tiles.
at::Tensor FrontEnd::operator()(const nn::Context& context, runner::Windows windows) const {
  const std::vector<std::int64_t> steps = runner::lengths_of(
      windows, [](std::int64_t samples) { return samples / nn::MelSpectrum::kHop; });
  const at::Tensor levels = spectrogram(context, windows, steps);
  return projection_(context, nn::subsample_in_tiles(
                                  context, levels, steps, stride(),
                                  std::bind_front(&FrontEnd::subsample, this, std::cref(context))));
}

}  // namespace pinna::parakeet
