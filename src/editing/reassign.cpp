#include "editing/reassign.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace pinna::editing {
namespace {

using Segments = std::vector<const Segment*>;

// The speaker of the last turn that starts before the segment's middle.
std::string speaker_at(const std::vector<Turn>& turns, const Segment& segment) {
  auto turn =
      std::ranges::lower_bound(turns, std::midpoint(segment.start, segment.end), {}, &Turn::start);
  while (turn != turns.begin()) {
    if ((--turn)->channel == segment.channel) return turn->speaker;
  }
  return segment.speaker;
}

// Divides a turn among the speakers that its segments have now. `own` were all its speaker's.
void divide(Turn turn, const Segments& own, std::vector<Turn>& turns) {
  auto segment = std::ranges::lower_bound(own, turn.start, {}, &Segment::start);
  if (segment != own.begin() && segment[-1]->end > turn.start) --segment;
  for (const Segment* before = nullptr; segment != own.end() && (*segment)->start < turn.end;
       before = *segment++) {
    if (before != nullptr && before->speaker != (*segment)->speaker) {
      const double border =
          std::clamp(std::midpoint(before->end, (*segment)->start), turn.start, turn.end);
      turns.emplace_back(turn).end = border;
      turn.start = border;
    }
    turn.speaker = (*segment)->speaker;
  }
  turns.push_back(std::move(turn));
}

}  // namespace

void check_name(std::string_view name) {
  if (name.empty() || !text::is_text(name) || text::trim_spaces(text::on_one_line(name)) != name)
    fail(ErrorCode::invalid_argument,
         "a speaker's name must be one line of UTF-8, with no space around it");
}

void follow_speakers(Transcript& transcript) {
  std::vector<Turn> turns = transcript.turns.value_or(std::vector<Turn>());
  std::set<std::string> names{"UNKNOWN"};
  for (const Turn& turn : turns) names.insert(turn.speaker);
  std::map<std::pair<int, std::string>, Segments> by_former_speaker;
  std::vector<Turn> added;
  bool is_changed = false;
  for (Segment& segment : transcript.segments) {
    std::string former = segment.words.empty() ? "" : segment.words.front().speaker;
    if (former.empty() || !names.contains(former))
      former = names.contains(segment.speaker) ? segment.speaker : speaker_at(turns, segment);
    for (Word& word : segment.words) word.speaker = segment.speaker;
    if (segment.speaker.empty()) continue;
    if (turns.empty() && !names.contains(segment.speaker))
      added.push_back({segment.start, segment.end, segment.speaker, segment.channel});
    is_changed |= former != segment.speaker;
    by_former_speaker[{segment.channel, former}].push_back(&segment);
  }
  if (!is_changed && added.empty()) return;
  for (Turn& turn : turns) {
    const Segments& own = by_former_speaker[{turn.channel, turn.speaker}];
    // A turn without words follows only if the speaker was renamed as a whole.
    if (!own.empty() && std::ranges::all_of(own, [&](const Segment* each) {
          return each->speaker == own.front()->speaker;
        })) {
      added.emplace_back(std::move(turn)).speaker = own.front()->speaker;
    } else {
      divide(std::move(turn), own, added);
    }
  }
  std::ranges::stable_sort(added, {}, &Turn::start);
  transcript.turns = std::move(added);
}

}  // namespace pinna::editing
