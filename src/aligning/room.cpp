#include "aligning/room.hpp"

#include <algorithm>
#include <cmath>

#include "editing/retime.hpp"

namespace pinna::aligning {
namespace {

double fastest_time(const Segment& segment) {
  return editing::kFastestLetter * editing::spoken_length(segment.text);
}

void squeeze(Segment& segment, double start, double end) {
  for (Word& word : segment.words) {
    for (double* time : {&word.start, &word.end})
      *time = std::lerp(start, end, (*time - segment.start) / (segment.end - segment.start));
  }
  segment.start = start;
  segment.end = end;
}

}  // namespace

bool make_room(Segment& segment, Segment* before, Segment* after) {
  constexpr double kShortest = 0.3;
  constexpr double kLargestLack = 1;
  const double length = segment.end - segment.start;
  if (length >= fastest_time(segment)) return true;
  const double lack = std::max(1.5 * fastest_time(segment), kShortest) - length;
  const double spare_before =
      before != nullptr ? std::max(segment.start - before->start - fastest_time(*before), 0.0) : 0;
  const double spare_after =
      after != nullptr ? std::max(after->end - fastest_time(*after) - segment.end, 0.0) : 0;
  const double earlier = std::min(spare_before, std::max(lack / 2, lack - spare_after));
  const double later = std::min(spare_after, lack - earlier);
  // A neighbour that overlaps it already is another voice, and keeps its times.
  if (earlier > 0 && before->end <= segment.start)
    squeeze(*before, before->start, segment.start - earlier);
  if (later > 0 && after->start >= segment.end) squeeze(*after, segment.end + later, after->end);
  segment.start -= earlier;
  segment.end += later;
  return fastest_time(segment) - (segment.end - segment.start) < kLargestLack;
}

}  // namespace pinna::aligning
