#pragma once

#include "hub/model_folder.hpp"
#include "models/llama/llama.hpp"

namespace pinna::qwen3_asr {

inline constexpr std::int64_t kMaxWindowSamples = std::int64_t{30} * 16000;
/// The front end takes a second at a time: this many steps of the spectrogram, for this many
/// frames.
inline constexpr std::int64_t kChunkSteps = 100;
inline constexpr std::int64_t kChunkFrames = 13;
/// The most tokens of a prompt and hotwords together.
inline constexpr std::int64_t kMaxContext = 384;

/// The length that shorter audio is padded to, with silence.
constexpr std::int64_t padded_samples(std::int64_t samples) {
  return std::max<std::int64_t>(samples, 8000);
}

/// The length of the encoder's output.
std::int64_t frames_of(std::int64_t samples);

/// A Qwen3-ASR model's configuration, read from its folder.
struct Config {
  explicit Config(const hub::ModelFolder& folder);

  llama::Shape decoder;
  std::int64_t mel_bins = 0;
  std::int64_t channels = 0;  ///< Of the front end's convolutions.
  std::int64_t width = 0;
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t hidden = 0;
  std::int64_t block_frames = 0;  ///< The encoder attends within blocks of this length.
  int beam = 1;
  std::int64_t max_new_tokens = 0;
  std::vector<std::int32_t> end_tokens;
};

}  // namespace pinna::qwen3_asr
