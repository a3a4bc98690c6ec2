#include "models/whisper/features.hpp"

#include <ATen/ops/constant_pad_nd.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "audio/source.hpp"

namespace pinna::whisper {
namespace {

constexpr std::int64_t kTaps = 400;
constexpr std::int64_t kBins = (kTaps / 2) + 1;
constexpr auto kExact = nn::Linear::Rounding::forbidden;

// The real parts, then the imaginary ones, under a Hann window.
nn::Matrix fourier_basis() {
  constexpr double kStep = 2 * std::numbers::pi / kTaps;
  std::array<double, kTaps> cosines{};
  for (std::size_t i = 0; i < cosines.size(); ++i) {
    cosines[i] = std::cos(kStep * static_cast<double>(i));
  }
  std::vector<float> basis;
  for (const std::int64_t phase : {std::int64_t{0}, kTaps / 4}) {
    for (std::int64_t bin = 0; bin < kBins; ++bin) {
      for (std::int64_t tap = 0; tap < kTaps; ++tap) {
        const double hann = 0.5 - (0.5 * cosines[tap]);
        basis.push_back(static_cast<float>(hann * cosines[((bin * tap) + phase) % kTaps]));
      }
    }
  }
  return nn::host_matrix(std::move(basis), 2 * kBins);
}

// Triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz (15 mel).
nn::Matrix mel_filters(std::int64_t count) {
  const double log_step = std::log(6.4) / 27;
  const double top = 15 + (std::log(audio::kSampleRate / 2000.0) / log_step);
  const auto corner = [&](std::int64_t i) {
    const double mel = top * static_cast<double>(i) / static_cast<double>(count + 1);
    return mel < 15 ? mel * 1000 / 15 : 1000 * std::exp((mel - 15) * log_step);
  };
  std::vector<float> filters;
  for (std::int64_t filter = 0; filter < count; ++filter) {
    const double low = corner(filter);
    const double centre = corner(filter + 1);
    const double high = corner(filter + 2);
    for (std::int64_t bin = 0; bin < kBins; ++bin) {
      const double hertz = static_cast<double>(bin) * audio::kSampleRate / kTaps;
      const double height =
          std::min((hertz - low) / (centre - low), (high - hertz) / (high - centre));
      filters.push_back(static_cast<float>(std::max(0.0, height) * 2 / (high - low)));
    }
  }
  return nn::host_matrix(std::move(filters), count);
}

// Fills `out` from half a transform before the start. The window is first padded with silence to
// `whole` samples, and that is mirrored at both ends.
void centre(std::span<const float> samples, std::int64_t whole, std::span<float> out) {
  for (std::int64_t i = 0; i < std::ssize(out); ++i) {
    std::int64_t at = std::abs(i - (kTaps / 2));
    if (at >= whole) at = (2 * (whole - 1)) - at;
    out[i] = at >= 0 && at < std::ssize(samples) ? samples[at] : 0;
  }
}

}  // namespace

Features::Features(const nn::Context& context, const Config& config)
    : steps_(2 * config.frames),
      fourier_(context.in_f32(), fourier_basis(), {}, kExact),
      mel_(context.in_f32(), mel_filters(config.mel_bins), {}, kExact) {}

at::Tensor Features::operator()(const nn::Context& context, runner::Windows windows) const {
  // Steps that hear only padding need no transform.
  std::int64_t steps = 0;
  for (const auto* window : windows) {
    steps = std::max(steps, std::min(steps_, ((std::ssize(window->samples) + kTaps) / kHop) + 1));
  }
  const std::int64_t length = ((steps - 1) * kHop) + kTaps;
  std::vector<float> signal(windows.size() * length);
  for (std::size_t i = 0; i < windows.size(); ++i) {
    centre(windows[i]->samples, steps_ * kHop, std::span(signal).subspan(i * length, length));
  }

  const nn::Context exact = context.in_f32();
  const at::Tensor waves = exact.upload(signal).view({std::ssize(windows), length, 1});
  const at::Tensor squares = fourier_(exact, nn::convolution_input(waves, kTaps, kHop)).square_();
  const at::Tensor power = squares.narrow(2, 0, kBins).add(squares.narrow(2, kBins, kBins));
  const at::Tensor levels = at::constant_pad_nd(mel_(exact, power).clamp_min_(1e-10).log10_(),
                                                {0, 0, 0, steps_ - steps}, -10);
  return levels.maximum(levels.amax({1, 2}, true).sub_(8)).add_(4).div_(4).to(context.dtype());
}

}  // namespace pinna::whisper
