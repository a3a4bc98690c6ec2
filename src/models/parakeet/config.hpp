#pragma once

#include <cstdint>
#include <vector>

#include "hub/model_folder.hpp"
#include "search/transducer/window.hpp"

namespace pinna::parakeet {

/// In samples. Attention is quadratic in length, and the models were trained on shorter audio.
inline constexpr std::int64_t kMaxWindowSamples = std::int64_t{30} * 16000;

inline constexpr float kDefaultPreemphasis = 0.97F;

/// The decoder configuration of a token-and-duration transducer (TDT).
struct Transducer {
  std::int64_t width = 0;
  std::int64_t layers = 0;
  search::TransducerRules rules = {};
};

/// A Parakeet model's configuration, read from its folder.
struct Config {
  explicit Config(const hub::ModelFolder& folder);

  [[nodiscard]] bool is_transducer() const { return transducer.layers > 0; }
  [[nodiscard]] std::int64_t frames(std::int64_t samples) const;
  [[nodiscard]] std::int64_t output_width() const {
    return is_transducer() ? transducer.width : std::ssize(alphabet.spellings);
  }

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

  Transducer transducer;
  search::Alphabet alphabet;
};

}  // namespace pinna::parakeet
