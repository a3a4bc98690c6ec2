#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::audio {

/// What reading a recording came to.
struct ReadReport {
  std::vector<std::string> warnings = {};
  std::vector<Gap> gaps = {};  ///< What was unreadable, in the order of their starts.

  /// Joins it to the last gap if they nearly touch, so that lasting damage is one gap.
  void add_gap(double start, double end);
  void add(ReadReport other);
};

/// Version 1 of the stored formats has no gaps, and tells of unreadable audio by these warnings.
bool tells_of_unreadable_audio(std::string_view version_1_warning);

}  // namespace pinna::audio
