#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna {

/// The result of `Transcriber::detect`. Times are in seconds.
struct Detection {
  double duration = 0;
  /// The language of the first speech. Empty if there is no speech or the model cannot detect it.
  std::string language;
  std::optional<double> language_probability;  ///< Whisper only.
  /// The start and end of each span of speech.
  std::vector<std::pair<double, double>> speech;
  bool complete = true;  ///< False if some of the audio could not be read.
  /// The unreadable stretches. Unlike a transcript's, they never include `no_words` gaps.
  std::vector<Gap> gaps = {};
};

}  // namespace pinna
