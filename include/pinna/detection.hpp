#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna {

struct Detection {
  double duration = 0;
  /// Of the first speech. It is empty if there is none, or the model cannot tell.
  std::string language;
  std::optional<double> language_probability;  ///< Whisper's.
  /// The start and the end of each span, in seconds.
  std::vector<std::pair<double, double>> speech;
  bool complete = true;  ///< These two are as in a transcript, but only of what is unreadable.
  std::vector<Gap> gaps = {};
};

}  // namespace pinna
