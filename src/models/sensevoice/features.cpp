#include "models/sensevoice/features.hpp"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace pinna::sensevoice {
namespace {

// The size of the prompt embedding table, and rows within it.
constexpr std::int64_t kPromptRows = 16;
constexpr std::int64_t kAnyLanguage = 0;
constexpr std::int64_t kNormalised = 14;
constexpr std::int64_t kAsSpoken = 15;

std::array<std::int64_t, kPromptFrames> prompt_of(const search::WindowOptions& options) {
  const auto* language = std::ranges::find(kLanguages, options.language,
                                           [](const auto& entry) { return entry.first; });
  return {language == kLanguages.end() ? kAnyLanguage : language->second, 1, 2,
          options.asked->itn ? kNormalised : kAsSpoken};
}

// Sinusoidal position encodings: the sines, then the cosines. Positions count from 1.
std::vector<float> sinusoids(std::int64_t frames, std::int64_t width) {
  const std::int64_t half = width / 2;
  std::vector<float> values(frames * width);
  for (std::int64_t i = 0; i < half; ++i) {
    const double rate = std::pow(1e-4, static_cast<double>(i) / static_cast<double>(half - 1));
    for (std::int64_t frame = 0; frame < frames; ++frame) {
      values[(frame * width) + i] =
          static_cast<float>(std::sin(static_cast<double>(frame + 1) * rate));
      values[(frame * width) + half + i] =
          static_cast<float>(std::cos(static_cast<double>(frame + 1) * rate));
    }
  }
  return values;
}

}  // namespace

Features::Features(const Config& config, const nn::Weights& weights)
    : config_(config),
      spectrum_(weights.context(), {.bands = config.mel_bins,
                                    .transform = 512,
                                    .window = nn::MelSpectrum::Window::hamming,
                                    .scale = nn::MelSpectrum::Scale::kaldi,
                                    .is_kaldi_preprocessed = true}),
      prompts_(weights.context().in_f32(),
               weights.matrix("embed.weight", {kPromptRows, config.input_width()})),
      shifts_(weights.context().in_f32().upload(config.shifts)),
      scales_(weights.context().in_f32().upload(config.scales)),
      positions_(weights.context()
                     .in_f32()
                     .upload(sinusoids(config.frames(kMaxWindowSamples), config.input_width()))
                     .view({-1, config.input_width()})) {}

at::Tensor Features::operator()(const nn::Context& context, runner::Windows windows) const {
  const std::int64_t count = std::ssize(windows);
  const std::int64_t longest = std::ranges::max(runner::lengths_of(windows, std::identity()));
  const at::Tensor signals = context.upload_rows(count, longest, [&](std::size_t i, auto signal) {
    return nn::copy_to_start(windows[i]->samples, signal);
  });
  // Kaldi expects samples in the 16-bit integer range, which scales the power by 2^30.
  const at::Tensor levels = spectrum_(context, signals)
                                .mul_(0x1p30)
                                .clamp_min_(std::numeric_limits<float>::epsilon())
                                .log_();
  const std::int64_t frames = config_.frames(longest);
  std::vector<std::int64_t> prompts;
  std::vector<std::int64_t> steps;
  for (std::int64_t first = 0; const inference::Window* window : windows) {
    std::ranges::copy(prompt_of(window->options), std::back_inserter(prompts));
    const std::int64_t last =
        (std::ssize(window->samples) - nn::MelSpectrum::kTaps) / nn::MelSpectrum::kHop;
    for (std::int64_t frame = 0; frame < frames - kPromptFrames; ++frame) {
      for (std::int64_t i = 0; i < config_.lfr_window; ++i) {
        const std::int64_t step = (frame * config_.stride) + i - ((config_.lfr_window - 1) / 2);
        steps.push_back(first + std::clamp<std::int64_t>(step, 0, last));
      }
    }
    first += levels.size(1);
  }
  const at::Tensor audio = levels.flatten(0, 1)
                               .index_select(0, context.upload(steps))
                               .view({count, -1, config_.input_width()})
                               .add_(shifts_)
                               .mul_(scales_);
  const at::Tensor prompt = prompts_(context.in_f32(), context.upload(prompts));
  return at::cat({prompt.view({count, kPromptFrames, -1}), audio}, 1)
      .mul_(std::sqrt(config_.width))
      .add_(positions_.narrow(0, 0, frames));
}

}  // namespace pinna::sensevoice
