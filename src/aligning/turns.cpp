#include "aligning/turns.hpp"

#include <algorithm>
#include <utility>

namespace pinna::aligning {
namespace {

bool overlap(const Turn& a, const Turn& b) {
  return a.start < b.end && b.start < a.end && a.channel == b.channel && a.speaker == b.speaker;
}

}  // namespace

void set_speaker(Segment& segment, const std::string& speaker) {
  segment.speaker = speaker;
  for (Word& word : segment.words) word.speaker = speaker;
}

std::vector<Turn> turns_of(std::span<const Segment> segments) {
  constexpr double kPause = 1;
  std::vector<Turn> turns;
  for (const Segment& segment : segments) {
    if (segment.speaker.empty() || segment.end <= segment.start) continue;
    if (turns.empty() || turns.back().speaker != segment.speaker ||
        turns.back().channel != segment.channel || segment.start - turns.back().end > kPause)
      turns.push_back({segment.start, segment.end, segment.speaker, segment.channel});
    turns.back().end = std::max(turns.back().end, segment.end);
  }
  return turns;
}

// A turn that has lost speech shrinks to the segments that are left in it.
void follow_changes(std::vector<Turn>& turns, std::span<const Segment> segments,
                    std::span<const Turn> lost, std::span<const Turn> gained) {
  if (lost.empty() && gained.empty()) return;
  const std::vector<Turn> spoken = turns_of(segments);
  for (const Turn& turn : std::exchange(turns, {})) {
    const auto is_in_turn = [&](const Turn& other) { return overlap(turn, other); };
    if (std::ranges::none_of(lost, is_in_turn)) {
      turns.push_back(turn);
      continue;
    }
    for (const Turn& part : spoken) {
      if (!is_in_turn(part)) continue;
      turns.push_back({std::max(turn.start, part.start), std::min(turn.end, part.end), turn.speaker,
                       turn.channel});
    }
  }
  for (Turn turn : gained) {
    if (turn.speaker.empty() || turn.end <= turn.start) continue;
    std::erase_if(turns, [&](const Turn& other) {
      if (!overlap(turn, other)) return false;
      turn.start = std::min(turn.start, other.start);
      turn.end = std::max(turn.end, other.end);
      return true;
    });
    turns.push_back(std::move(turn));
  }
  std::ranges::stable_sort(turns, {}, &Turn::start);
}

}  // namespace pinna::aligning
