#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hub/model_folder.hpp"
#include "search/whisper/rules.hpp"

namespace pinna::whisper {

inline constexpr double kNormEpsilon = 1e-5;
/// The control tokens before the text: start, language, task and no timestamps.
inline constexpr std::int64_t kLongestOpening = 4;

inline constexpr const char* kTokenTable = "model.decoder.embed_tokens.weight";
inline constexpr const char* kOutputTable = "proj_out.weight";

struct Stack {
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t hidden = 0;
};

/// All that a folder says of a Whisper model, but for its weights.
struct Config {
  explicit Config(const hub::ModelFolder& folder);

  /// As large-v3-turbo and the distilled models are.
  [[nodiscard]] bool is_pruned() const { return decoder.layers < encoder.layers; }

  std::int64_t width = 0;
  std::int64_t mel_bins = 0;
  std::int64_t frames = 0;     ///< Of the encoder's output, 20 ms each.
  std::int64_t positions = 0;  ///< Of the decoder.
  std::int64_t vocabulary = 0;
  Stack encoder;
  Stack decoder;
  bool tied_output = true;
  std::vector<std::pair<std::int64_t, std::int64_t>> alignment_heads;  ///< Layer and head.
  std::int64_t median_width = 0;  ///< Of the filter that smooths the alignment.

  search::WhisperRules rules;
  int beam = 1;
  std::string language;  ///< That it was tuned for, if it says.
};

}  // namespace pinna::whisper
