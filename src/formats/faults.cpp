#include "formats/faults.hpp"

#include "base/range.hpp"
#include "base/strings.hpp"
#include "formats/cue_times.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace {

int widest_line(const formats::Cue& cue) {
  std::string label = formats::channel_label(cue.channel) + cue.name;
  int widest = 0;
  for (const std::string& line : cue.lines) {
    widest = std::max(widest, text::display_width(trim(std::exchange(label, "") + line)));
  }
  return widest;
}

}  // namespace

void check_limits(const SubtitleOptions& limits) {
  check_range("max_line_width", limits.max_line_width, 8, 1000);
  check_range("max_lines", limits.max_lines, 1, 10);
  check_range("max_cue_seconds", limits.max_cue_seconds, 1, 60);
  check_range("max_cps", limits.max_cps, 1, 1000);
  check_range("min_gap", limits.min_gap, 0, 1);
}

SubtitleFaults formats::faults_of(std::span<const Cue> cues, const SubtitleOptions& limits) {
  SubtitleFaults faults;
  std::size_t faulty = 0;
  for (const Cue& cue : cues) {
    const std::int64_t shown = cue.end - cue.start;
    const bool is_fast = cue.columns * 1000.0 > limits.max_cps * static_cast<double>(shown);
    const bool is_wide = widest_line(cue) > limits.max_line_width;
    const bool is_brief = shown < kBriefestCue;
    faults.too_fast += is_fast ? 1 : 0;
    faults.too_wide += is_wide ? 1 : 0;
    faults.too_brief += is_brief ? 1 : 0;
    faulty += is_fast || is_wide || is_brief ? 1 : 0;
  }
  faults.cues = cues.size();
  if (faulty == 0) return faults;

  std::vector<std::string> kinds;
  if (faults.too_fast > 0)
    kinds.push_back(concat(faults.too_fast, " over ", limits.max_cps, " characters a second"));
  if (faults.too_wide > 0)
    kinds.push_back(concat(faults.too_wide, " wider than ", limits.max_line_width, " characters"));
  if (faults.too_brief > 0) kinds.push_back(concat(faults.too_brief, " shorter than 5/6 s"));
  faults.message = concat(faulty, " of ", counted(faults.cues, "subtitle"),
                          faulty == 1 ? " breaks" : " break", " a limit: ", join(kinds));
  return faults;
}

}  // namespace pinna
