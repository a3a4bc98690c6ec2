#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hub/model_folder.hpp"
#include "search/alphabet.hpp"

namespace pinna::wav2vec2 {

/// In samples. The models were trained on utterances of up to about this length.
inline constexpr std::size_t kMaxWindowSamples = std::size_t{30} * 16000;

struct Convolution {
  std::int64_t channels = 0;
  std::int64_t taps = 0;
  std::int64_t stride = 0;
};

/// The configuration of a wav2vec2 model with a CTC head, read from its folder.
struct Config {
  explicit Config(const hub::ModelFolder& folder);

  [[nodiscard]] std::int64_t frames(std::size_t samples) const {
    return ((static_cast<std::int64_t>(samples) - receptive_field) / hop) + 1;
  }

  bool normalizes_input = true;
  std::vector<Convolution> convolutions;
  bool convolution_bias = false;
  bool group_norm = true;  ///< After the first convolution; otherwise a layer norm after each.
  std::int64_t hop = 1;    ///< Samples from one frame to the next.
  std::int64_t receptive_field = 1;  ///< A frame's receptive field, in samples.

  std::int64_t width = 0;
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t hidden = 0;
  std::int64_t position_taps = 0;
  std::int64_t position_groups = 0;
  bool norms_first = false;
  double epsilon = 0;

  search::Alphabet alphabet;
  std::vector<std::string> stored_alphabet;  ///< Ignores special_tokens_map.json; for fingerprints.
  std::string letters;  ///< In lower case. Empty for phonemes, which suit any language.
  bool has_own_language_model = false;
  std::string language;  ///< Empty if the checkpoint's language is unknown.
};

}  // namespace pinna::wav2vec2
