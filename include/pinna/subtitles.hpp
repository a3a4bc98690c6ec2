#pragma once

#include "pinna/export.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

/// Limits for `srt` and `vtt`. A line exceeds the width only if a single word does.
struct SubtitleOptions {
  int max_line_width = 42;     ///< From 8 to 1000. An East Asian character counts as two.
  int max_lines = 2;           ///< Lines in a cue, from 1 to 10.
  double max_cue_seconds = 7;  ///< From 1 to 60.
};

}  // namespace pinna
