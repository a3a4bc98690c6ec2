#include "formats/cue_times.hpp"

#include <algorithm>
#include <cmath>

namespace pinna::formats {
namespace {

// How far a cue may be from its speech: in silence or while two voices speak, and otherwise.
constexpr std::int64_t kFurthestShift = 1500;
constexpr std::int64_t kShiftInSpeech = 500;
// Where there is time, a cue lasts this long, and stays this long after its last word.
constexpr std::int64_t kEasyDuration = 1000;
constexpr std::int64_t kLeadOut = 200;
// A shorter blank between two cues is seen as a flicker, so the first one stays.
constexpr std::int64_t kShortestBlank = 500;

bool is_hurried(const Slot& slot) {
  return slot.end - slot.start < slot.needed;
}

// Moves the change between two cues that are both too fast, so that they are equally so.
void share_time(Slot& one, Slot& next, std::int64_t gap) {
  if (!is_hurried(one) || !is_hurried(next) || next.start - one.end != gap) return;
  const std::int64_t both = next.end - one.start - gap;
  const std::int64_t start =
      std::clamp(one.start + (both * one.needed / (one.needed + next.needed)) + gap,
                 next.opening.earliest, next.opening.latest);
  if (start - gap <= one.start || start >= next.end) return;
  if (start - gap - one.start > one.needed || next.end - start > next.needed) return;
  one.end = start - gap;
  next.start = start;
}

}  // namespace

Pace::Pace(const SubtitleOptions& limits)
    : max_cps(limits.max_cps),
      gap(std::llround(std::ceil((limits.min_gap * 1000) - 1e-6))),
      longest(std::llround(std::floor((limits.max_cue_seconds * 1000) + 1e-6))) {}

std::int64_t Pace::reading_time(int columns) const {
  return static_cast<std::int64_t>(columns * 1000.0 / max_cps) + 1;
}

std::vector<Opening> openings_of(std::span<const Unit> units, const Pace& pace,
                                 std::int64_t free_from, std::int64_t duration) {
  std::vector<Opening> openings;
  openings.reserve(units.size() + 1);
  std::int64_t begun = free_from - pace.gap;  // No cue leaves before its last word begins.
  std::int64_t heard = begun;
  std::int64_t latest = free_from;
  std::int64_t delay = 0;
  for (const Unit& unit : units) {
    const std::int64_t earliest =
        std::max({unit.start - kFurthestShift, begun + pace.gap,
                  std::min(heard + pace.gap, unit.start - kShiftInSpeech)});
    // A unit that has waited for another voice is late already, and still needs time. The units
    // after it catch up gradually.
    const std::int64_t waited = std::min(heard - unit.start, kFurthestShift);
    delay = std::max(waited > kShiftInSpeech ? waited + kFurthestShift : kShiftInSpeech,
                     delay - (std::max<std::int64_t>(unit.start - begun, 0) / 2));
    latest = std::max({latest, earliest, unit.start + delay});
    openings.push_back({earliest, std::max(earliest, unit.start), latest});
    begun = std::max(begun, unit.start);
    heard = std::max(heard, unit.end);
  }
  const std::int64_t over_by = std::max(duration, heard) + pace.gap;
  openings.push_back({over_by, over_by, over_by});
  return openings;
}

void schedule(std::span<Slot> slots, const Pace& pace, std::int64_t free_from,
              std::int64_t over_by) {
  std::int64_t next = over_by;
  for (std::size_t i = slots.size(); i-- > 0;) {
    Slot& slot = slots[i];
    const std::int64_t room = next - pace.gap;
    // A cue that has time to spare starts late, if the one before it would be too fast.
    std::int64_t start = slot.opening.spoken;
    if (i > 0) {
      const Slot& before = slots[i - 1];
      start = std::clamp(before.free_from + before.needed + pace.gap, start,
                         std::max(start, slot.opening.latest));
    }
    slot.start = std::max(std::min(start, room - slot.needed), slot.free_from);
    slot.start = std::min(slot.start, room - 1);  // Players skip a cue of no length.
    slot.end =
        std::max(slot.speech_end + kLeadOut, slot.start + std::max(slot.needed, kEasyDuration));
    if (slot.end > room || (next != over_by && next - slot.end < kShortestBlank)) slot.end = room;
    slot.end = std::min(slot.end, slot.start + pace.longest);
    next = slot.start;
  }
  constexpr int kSharingRounds = 8;
  for (int round = 0; round < kSharingRounds; ++round) {
    for (std::size_t i = 1; i < slots.size(); ++i) share_time(slots[i - 1], slots[i], pace.gap);
  }
  // If the recording has no room for all the gaps, the cues run past its end.
  for (Slot& slot : slots) {
    slot.start = std::max(slot.start, free_from);
    slot.end = std::max(slot.end, slot.start + 1);
    free_from = slot.end + pace.gap;
  }
}

}  // namespace pinna::formats
