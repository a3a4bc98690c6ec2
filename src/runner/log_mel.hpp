#pragma once

#include "nn/mel_spectrum.hpp"
#include "runner/encoded.hpp"

namespace pinna::runner {

/// Whisper's log-mel spectrogram, in f32 on the model's device. The Fourier transform is a matrix
/// product, which is quick at this size and needs no FFT library or plan cache.
class LogMel {
 public:
  static constexpr std::int64_t kHop = nn::MelSpectrum::kHop;

  LogMel(const nn::Context& context, std::int64_t bands) : spectrum_(context, {.bands = bands}) {}

  /// The first `length` steps, [window, step, band], of each window padded to `whole` samples.
  at::Tensor operator()(const nn::Context& context, Windows windows, std::int64_t whole,
                        std::int64_t length) const;

 private:
  nn::MelSpectrum spectrum_;
};

}  // namespace pinna::runner
