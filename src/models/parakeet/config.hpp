#pragma once

#include <cstdint>
#include <vector>

#include "hub/model_folder.hpp"
#include "search/transducer/window.hpp"
#include "text/vocabulary.hpp"

namespace pinna::parakeet {

/// In samples. Attention is quadratic in length, and the models were trained on shorter audio.
inline constexpr std::int64_t kMaxWindowSamples = std::int64_t{30} * 16000;

/// The decoder configuration of a token-and-duration transducer (TDT).
struct Transducer {
  std::int64_t width = 0;
  std::int64_t layers = 0;
  search::TransducerRules rules = {};
};

/// The configuration of a FastConformer encoder and its features, which Canary has too.
struct EncoderConfig {
  explicit EncoderConfig(const hub::ModelFolder& folder);

  [[nodiscard]] std::int64_t frames(std::int64_t samples) const;
  [[nodiscard]] double frame_seconds() const;

  /// For `Family::tuning`.
  [[nodiscard]] std::string tuning() const;

  float preemphasis = 0;
  std::int64_t mel_bins = 0;
  std::int64_t subsampling_stages = 0;  ///< Stride-2 subsampling stages, over time and frequency.
  std::int64_t channels = 0;            ///< Channels of the subsampling convolutions.
  bool scales_input = false;

  std::int64_t width = 0;
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t hidden = 0;
  std::int64_t taps = 0;
  bool linear_bias = false;
  bool convolution_bias = false;
};

/// A Parakeet model's configuration, read from its folder.
struct Config : EncoderConfig {
  explicit Config(const hub::ModelFolder& folder);

  [[nodiscard]] bool is_transducer() const { return transducer.layers > 0; }
  [[nodiscard]] std::int64_t output_width() const {
    return is_transducer() ? transducer.width : std::ssize(alphabet.spellings);
  }

  Transducer transducer;
  search::Alphabet alphabet;
};

/// The pieces of one of NeMo's tokenizers. Control tokens are spelled as nothing.
search::Alphabet alphabet_of(const text::Vocabulary& vocabulary);

}  // namespace pinna::parakeet
