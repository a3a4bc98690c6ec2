// When cues may be shown. Times are in milliseconds.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/breaks.hpp"
#include "pinna/subtitles.hpp"

namespace pinna::formats {

/// Five sixths of a second, below which a cue is too brief.
constexpr std::int64_t kBriefestCue = 834;

/// The limits that concern time.
struct Pace {
  explicit Pace(const SubtitleOptions& limits);

  /// The time that text of this width needs, for its reading speed to be below the limit.
  [[nodiscard]] std::int64_t reading_time(int columns) const;

  double max_cps;
  std::int64_t gap;
  std::int64_t longest;
};

/// The times at which a cue may start if it begins with a certain unit.
struct Opening {
  std::int64_t earliest = 0;
  std::int64_t spoken = 0;  ///< The time that is in step with the speech.
  std::int64_t latest = 0;
};

/// Returns the opening of each unit, and last the time by which all cues and their gaps are over.
std::vector<Opening> openings_of(std::span<const Unit> units, const Pace& pace,
                                 std::int64_t free_from, std::int64_t duration);

/// What one cue asks for, and is then given.
struct Slot {
  Opening opening;
  std::int64_t free_from = 0;  ///< Leaves the cues before it the time that they were promised.
  std::int64_t speech_end = 0;
  std::int64_t needed = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// Sets each slot's `start` and `end`. A cue keeps to its speech if that is long enough. Otherwise
/// it takes the silence after it, then the time before it, and last some of the next cue's time.
/// Neighbours that are still too fast share their time evenly.
void schedule(std::span<Slot> slots, const Pace& pace, std::int64_t free_from,
              std::int64_t over_by);

}  // namespace pinna::formats
