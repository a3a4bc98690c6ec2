#pragma once

#include <cstdint>
#include <vector>

#include "hub/model_folder.hpp"
#include "search/transducer/window.hpp"

namespace pinna::parakeet {

/// Attention costs the square of a window's length, and the models were trained on less than this.
inline constexpr std::int64_t kLongestWindow = std::int64_t{30} * 16000;

inline constexpr float kDefaultEmphasis = 0.97F;

/// Of a token-and-duration transducer.
struct Transducer {
  std::int64_t width = 0;
  std::int64_t layers = 0;
  search::TransducerRules rules = {};
};

/// All that a folder says of a Parakeet model, but for its weights.
struct Config {
  explicit Config(const hub::ModelFolder& folder);

  [[nodiscard]] bool is_transducer() const { return transducer.layers > 0; }
  [[nodiscard]] std::int64_t frames(std::int64_t samples) const;
  [[nodiscard]] std::int64_t output_width() const {
    return is_transducer() ? transducer.width : std::ssize(alphabet.spellings);
  }

  float emphasis = 0;
  std::int64_t mel_bins = 0;
  std::int64_t halvings = 0;  ///< Of time and frequency, before the layers.
  std::int64_t channels = 0;  ///< In those.
  bool scales_input = false;

  std::int64_t width = 0;
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t hidden = 0;
  std::int64_t taps = 0;
  bool linear_bias = false;
  bool convolution_bias = false;

  Transducer transducer;
  search::Alphabet alphabet;
};

}  // namespace pinna::parakeet
