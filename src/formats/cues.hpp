#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pinna/formats.hpp"

namespace pinna::formats {

/// A subtitle cue. Times are in milliseconds.
struct Cue {
  std::int64_t start = 0;
  std::int64_t end = 0;
  int channel = 0;
  std::vector<std::string> lines;
  std::string speaker = {};
};

/// Returns cues sorted by start time. Cues of one channel overlap only where its segments do. Each
/// cue has one speaker, and each line reserves space for the channel's label and `name_width`
/// columns for the speaker's name.
std::vector<Cue> make_cues(const Transcript& transcript, const SubtitleOptions& limits,
                           int name_width = 0);

}  // namespace pinna::formats
