#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "pinna/export.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

/// Limits for `srt` and `vtt`. A line exceeds the width only if a single word does.
struct SubtitleOptions {
  int max_line_width = 42;     ///< From 8 to 1000. An East Asian character counts as two.
  int max_lines = 2;           ///< Lines in a cue, from 1 to 10.
  double max_cue_seconds = 7;  ///< From 1 to 60.
  double max_cps = 17;         ///< Characters read in a second, from 1 to 1000.
  double min_gap = 0.084;      ///< Seconds between cues, from 0 to 1: two frames of film.
};

/// Throws `invalid_argument` if a limit is out of range.
PINNA_API void check_limits(const SubtitleOptions& limits);

/// How many cues break a limit, which fast speech or a long word can force.
struct SubtitleFaults {
  std::size_t cues = 0;       ///< All cues, with or without a fault.
  std::size_t too_fast = 0;   ///< Over `max_cps`.
  std::size_t too_wide = 0;   ///< With a line over `max_line_width`.
  std::size_t too_brief = 0;  ///< Shown for less than five sixths of a second.
  std::string message = {};   ///< One line of ASCII, or empty if no cue breaks a limit.
};

/// Checks the cues that `render` writes as `srt`. Those of `vtt` have the same times and words.
/// Throws `invalid_argument` if a limit is out of range.
PINNA_API SubtitleFaults check_subtitles(const Transcript& transcript,
                                         const SubtitleOptions& limits = {});

namespace detail {

/// What the cues written so far leave to those that follow.
struct SubtitleState {
  std::size_t cues = 0;
  std::int64_t free_from = 0;  ///< The next cue's earliest start, in milliseconds.
  std::string speaker = {};
};

}  // namespace detail
}  // namespace pinna
