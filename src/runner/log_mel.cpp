#include "runner/log_mel.hpp"

#include <algorithm>
#include <cmath>

#include "nn/padding.hpp"

namespace pinna::runner {
namespace {

constexpr std::int64_t kTaps = nn::MelSpectrum::kTaps;

// Fills `out`, starting half an FFT window before the first sample. The audio is zero-padded to
// `whole` samples, and then reflected at both ends.
void centre(std::span<const float> samples, std::int64_t whole, std::span<float> out) {
  constexpr std::int64_t kMargin = kTaps / 2;
  const auto reflect = [&](std::int64_t i, std::int64_t at) {
    if (i < std::ssize(out)) out[i] = at >= 0 && at < std::ssize(samples) ? samples[at] : 0;
  };
  const std::span copied =
      nn::copy_to_start(samples.first(std::min(std::ssize(samples), whole)), out.subspan(kMargin));
  std::fill(copied.end(), out.end(), 0);
  for (std::int64_t i = 1; i <= kMargin; ++i) {
    reflect(kMargin - i, i);
    reflect(kMargin + whole - 1 + i, whole - 1 - i);
  }
}

}  // namespace

at::Tensor LogMel::operator()(const nn::Context& context, Windows windows, std::int64_t whole,
                              std::int64_t length) const {
  // Steps that cover only padding need no transform.
  std::int64_t steps = 0;
  for (const auto* window : windows) {
    steps = std::max(steps, std::min(length, ((std::ssize(window->samples) + kTaps) / kHop) + 1));
  }
  const std::int64_t samples = ((steps - 1) * kHop) + kTaps;
  const at::Tensor power = spectrum_(
      context, context.upload_rows(std::ssize(windows), samples, [&](std::size_t i, auto signal) {
        centre(windows[i]->samples, whole, signal);
        return signal;
      }));
  const at::Tensor levels =
      nn::pad_steps(context, power.clamp_min_(1e-10).log10_(), 0, length - steps, -10);
  return levels.clamp_min_(levels.amax({1, 2}, true).sub_(8)).add_(4).div_(4).to(context.dtype());
}

}  // namespace pinna::runner
