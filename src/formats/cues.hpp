#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pinna/subtitles.hpp"

namespace pinna::formats {

/// A subtitle cue of one speaker. Times are in milliseconds.
struct Cue {
  std::int64_t start = 0;
  std::int64_t end = 0;
  int channel = 0;
  std::string speaker = {};
  std::string name = {};  ///< Such as "[Ann] ", if the speaker has changed.
  /// The first leaves room for the channel's label and `name`, and is empty if they fill it.
  std::vector<std::string> lines = {};
  int columns = 0;  ///< The width of all that is to be read, with a space for each line break.
};

/// Returns cues in order, with a gap between each two. They go on from `written`, and update it.
std::vector<Cue> make_cues(const Transcript& transcript, const SubtitleOptions& limits,
                           detail::SubtitleState& written);

}  // namespace pinna::formats
