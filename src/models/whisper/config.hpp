#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hub/model_folder.hpp"
#include "nn/mel_spectrum.hpp"
#include "runner/generation_settings.hpp"
#include "search/whisper/rules.hpp"

namespace pinna::whisper {

inline constexpr double kNormEpsilon = 1e-5;
/// The control tokens before the text: start, language, task and no timestamps.
inline constexpr std::int64_t kMaxSotTokens = 4;

inline constexpr const char* kTokenTable = "model.decoder.embed_tokens.weight";
inline constexpr const char* kOutputTable = "proj_out.weight";

inline constexpr std::int64_t kHop = nn::MelSpectrum::kHop;

/// The number of the encoder's frames that this many samples reach into.
constexpr std::int64_t frames_of(std::int64_t samples) {
  return (samples + (2 * kHop) - 1) / (2 * kHop);
}

struct StackShape {
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t hidden = 0;
};

/// A Whisper model's configuration, read from its folder.
struct Config {
  explicit Config(const hub::ModelFolder& folder);

  /// True for large-v3-turbo and the distilled models.
  [[nodiscard]] bool is_pruned() const { return decoder.layers < encoder.layers; }

  std::int64_t width = 0;
  std::int64_t mel_bins = 0;
  std::int64_t frames = 0;     ///< Encoder output frames, 20 ms each.
  std::int64_t positions = 0;  ///< The decoder's context length, in tokens.
  std::int64_t vocabulary = 0;
  StackShape encoder;
  StackShape decoder;
  bool tied_output = true;
  runner::AlignmentHeads alignment_heads;
  std::int64_t median_width = 0;  ///< Width of the median filter that smooths the alignment.

  search::WhisperRules rules;
  int beam = 1;
  std::string language;  ///< The language that the model was fine-tuned for, if stated.
};

}  // namespace pinna::whisper
