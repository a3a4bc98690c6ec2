#include "editing/house_style.hpp"

#include "base/error.hpp"
#include "editing/fillers.hpp"
#include "editing/reassign.hpp"
#include "editing/retime.hpp"
#include "pinna/editing.hpp"

namespace pinna {

void editing::HouseStyle::apply(Segment& segment, std::string_view language) const {
  if (!keeps_fillers)
    segment.text =
        without_fillers(segment.text, segment.language.empty() ? language : segment.language);
  if (!spellings.empty()) segment.text = spellings(segment.text);
  retime(segment);
}

Transcript edit(Transcript transcript, const Edits& edits) {
  return with_errors([&] {
    for (const auto& [before, after] : edits.speakers) editing::check_name(after);
    const auto rename = [&](std::string& name) {
      if (const auto found = edits.speakers.find(name);
          found != edits.speakers.end() && !name.empty())
        name = found->second;
    };
    const editing::HouseStyle style{edits.fillers, editing::Spellings(edits.replace)};
    for (Segment& segment : transcript.segments) {
      rename(segment.speaker);
      for (Word& word : segment.words) word.speaker = segment.speaker;
      if (style.changes_text()) style.apply(segment, transcript.language);
    }
    for (Speaker& speaker : transcript.speakers) rename(speaker.name);
    if (transcript.turns) {
      for (Turn& turn : *transcript.turns) rename(turn.speaker);
    }
    if (style.changes_text()) {
      std::erase_if(transcript.segments, [](const Segment& each) { return each.text.empty(); });
      transcript.text = editing::whole_text(transcript.segments);
    }
    return std::move(transcript);
  });
}

}  // namespace pinna
