#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::audio {

/// The warnings and gaps from reading a recording.
struct ReadReport {
  std::vector<std::string> warnings = {};
  std::vector<Gap> gaps = {};  ///< Unreadable spans, sorted by start time.

  /// Merges with the last gap if they nearly touch, so that continuous damage is one gap.
  void add_gap(double start, double end);
  void add(ReadReport other);
};

/// Whether a warning reports unreadable audio. Version 1 of the stored formats has no gaps, so
/// these warnings are its only record of them.
bool is_unreadable_audio_warning(std::string_view version_1_warning);

}  // namespace pinna::audio
