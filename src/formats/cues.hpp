#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pinna/formats.hpp"

namespace pinna::formats {

/// Times are in milliseconds.
struct Cue {
  std::int64_t start = 0;
  std::int64_t end = 0;
  int channel = 0;
  std::vector<std::string> lines;
  std::string speaker = {};
};

/// In the order of their starts. Those of one channel do not overlap, and its lines leave room for
/// its label. A cue has one speaker, whose name takes `name_width` of each line.
std::vector<Cue> make_cues(const Transcript& transcript, const SubtitleOptions& limits,
                           int name_width = 0);

}  // namespace pinna::formats
