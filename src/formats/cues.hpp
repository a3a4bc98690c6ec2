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
};

/// In the order of their starts. Those of one channel do not overlap, and its lines leave room for
/// its label.
std::vector<Cue> make_cues(const Transcript& transcript, const SubtitleOptions& limits);

}  // namespace pinna::formats
