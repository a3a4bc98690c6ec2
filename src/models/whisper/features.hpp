#pragma once

#include "models/whisper/config.hpp"
#include "nn/mel_spectrum.hpp"
#include "runner/family.hpp"

namespace pinna::whisper {

inline constexpr std::int64_t kHop = nn::MelSpectrum::kHop;

/// The number of the encoder's frames that this many samples reach into.
constexpr std::int64_t frames_of(std::int64_t samples) {
  return (samples + (2 * kHop) - 1) / (2 * kHop);
}

/// Whisper's log-mel spectrogram, in f32 on the model's device. The Fourier transform is a matrix
/// product, which is quick at this size and needs no FFT library or plan cache.
class Features {
 public:
  Features(const nn::Context& context, const Config& config);

  /// [window, `length`, mel bins], each window padded with silence.
  at::Tensor operator()(const nn::Context& context, runner::Windows windows,
                        std::int64_t length) const;

 private:
  std::int64_t steps_;
  nn::MelSpectrum spectrum_;
};

}  // namespace pinna::whisper
