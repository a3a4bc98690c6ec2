#include "base/strings.hpp"
#include "formats/cues.hpp"
#include "text/unicode.hpp"

namespace pinna {

SubtitleFaults check_subtitles(const Transcript& transcript, const SubtitleOptions& limits) {
  SubtitleFaults faults;
  for (const formats::Cue& cue : formats::make_cues(transcript, limits)) {
    ++faults.cues;
    const double width = text::display_width(join(cue.lines, ""));
    if (width * 1000 > limits.max_cps * static_cast<double>(cue.end - cue.start)) ++faults.too_fast;
  }
  if (faults.too_fast > 0)
    faults.message = concat(faults.too_fast, " of ", faults.cues, " subtitles are too fast");
  return faults;
}

}  // namespace pinna
