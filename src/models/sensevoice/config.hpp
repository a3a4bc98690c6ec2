#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "search/alphabet.hpp"

namespace pinna::sensevoice {

inline constexpr std::int64_t kMaxWindowSamples = std::int64_t{30} * 16000;
/// The prompt that precedes the audio: language, emotion, event and normalisation.
inline constexpr std::int64_t kPromptFrames = 4;
/// Each language code and its row in the prompt embedding table.
inline constexpr std::array<std::pair<std::string_view, std::int64_t>, 5> kLanguages{
    {{"zh", 3}, {"en", 4}, {"yue", 7}, {"ja", 11}, {"ko", 12}}};

/// SenseVoice's configuration, read from a FunASR folder.
struct Config {
  explicit Config(const std::filesystem::path& folder);

  [[nodiscard]] std::int64_t input_width() const { return mel_bins * lfr_window; }
  /// The number of encoder frames, including the prompt's.
  [[nodiscard]] std::int64_t frames(std::int64_t samples) const;

  std::int64_t mel_bins = 0;
  std::int64_t lfr_window = 0;  ///< Spectrogram steps stacked into one frame (lfr_m).
  std::int64_t stride = 0;      ///< Spectrogram steps between frames (lfr_n).
  std::vector<float> shifts;
  std::vector<float> scales;

  std::int64_t width = 0;
  std::int64_t heads = 0;
  std::int64_t hidden = 0;
  std::int64_t taps = 0;
  std::int64_t lower_layers = 0;
  std::int64_t upper_layers = 0;

  std::vector<std::string> pieces;
  search::Alphabet alphabet;
};

}  // namespace pinna::sensevoice
