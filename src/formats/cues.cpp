#include "formats/cues.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "base/range.hpp"
#include "formats/lines.hpp"
#include "text/unicode.hpp"

namespace pinna::formats {
namespace {

// In milliseconds: the longest pause within a cue, a cue's minimum duration, and how long it stays
// after its last word. The last two apply only if the next cue leaves time.
constexpr std::int64_t kLongPause = 1500;
constexpr std::int64_t kMinCueDuration = 1000;
constexpr std::int64_t kCueLeadOut = 200;
constexpr double kCharactersPerSecond = 17;
// Maximum words in a cue. Bounds the search when words have no width or duration.
constexpr std::size_t kMaxCueWords = 500;

using Words = std::span<const TimedWord>;

// Penalises short cues, since one that flashes by is worse than two sentences in one cue.
double cue_cost(std::int64_t duration) {
  return 0.1 + std::max(0.0, 1 - (static_cast<double>(duration) / (1.5 * kMinCueDuration)));
}

// Finds the cheapest split into cues by dynamic programming. Returns, for each word, the end index
// of the cue that would start with it.
std::vector<std::size_t> cue_ends(Words words, const SubtitleOptions& limits) {
  std::vector<double> best(words.size() + 1, std::numeric_limits<double>::infinity());
  std::vector<std::size_t> ends(words.size());
  std::vector<double> breaks(words.size() + 1);  // Cost of a break before each word.
  for (std::size_t i = 1; i < words.size(); ++i) breaks[i] = break_cost(words[i - 1], words[i]);
  best.back() = 0;
  for (std::size_t first = words.size(); first-- > 0;) {
    LineCounter lines(limits.max_line_width);
    double passed = 0;  // Penalty for the good break points inside the cue.
    for (std::size_t last = first; last < std::min(words.size(), first + kMaxCueWords); ++last) {
      const std::int64_t duration = words[last].end - words[first].start;
      const bool fits = lines.add(words[last]) <= limits.max_lines &&
                        duration <= milliseconds(limits.max_cue_seconds);
      if (last > first && (!fits || words[last].speaker != words[first].speaker ||
                           words[last].start - words[last - 1].end > kLongPause))
        break;
      const double cost = cue_cost(duration) + passed + breaks[last + 1] + best[last + 1];
      if (cost <= best[first]) std::tie(best[first], ends[first]) = std::pair(cost, last + 1);
      passed += std::max(0.0, 0.3 - breaks[last + 1]);
    }
  }
  return ends;
}

std::int64_t reading_time(std::span<const std::string> lines) {
  double characters = 0;
  for (const std::string& line : lines)
    characters += 1 + static_cast<double>(text::decode_utf8(line).size());
  return milliseconds(characters / kCharactersPerSecond);
}

std::vector<Cue> cues_of(Words words, const SubtitleOptions& limits, std::int64_t duration) {
  std::vector<Cue> cues;
  const std::vector<std::size_t> ends = cue_ends(words, limits);
  std::int64_t free_from = 0;
  for (std::size_t first = 0; first < words.size(); first = ends[first]) {
    const Words shown = words.subspan(first, ends[first] - first);
    const std::int64_t start = std::max(shown.front().start, free_from);
    const std::int64_t next = ends[first] < words.size() ? words[ends[first]].start : duration;
    std::vector<std::string> lines = break_lines(shown, limits.max_line_width);
    const std::int64_t wanted = std::max(shown.back().end + kCueLeadOut,
                                         start + std::max(kMinCueDuration, reading_time(lines)));
    // Players skip a cue of no length.
    free_from = std::clamp(std::min(wanted, std::max(next, shown.back().end)), start + 1,
                           start + milliseconds(limits.max_cue_seconds));
    cues.push_back(
        {start, free_from, shown.front().channel, std::move(lines), shown.front().speaker});
  }
  // Cues that pile up at the end of the recording were pushed past it, so move them back.
  std::int64_t latest = std::max(duration, words.back().end);
  for (auto cue = cues.rbegin(); cue != cues.rend() && cue->end > latest; ++cue) {
    cue->end = latest;
    latest = cue->start = std::max<std::int64_t>(std::min(cue->start, latest - 1), 0);
  }
  return cues;
}

}  // namespace

std::vector<Cue> make_cues(const Transcript& transcript, const SubtitleOptions& limits,
                           int name_width) {
  check_range("max_line_width", limits.max_line_width, 8, 1000);
  check_range("max_lines", limits.max_lines, 1, 10);
  check_range("max_cue_seconds", limits.max_cue_seconds, 1, 60);
  std::map<std::pair<int, std::size_t>, std::vector<TimedWord>> voices;
  for (TimedWord& word : timed_words(transcript)) {
    voices[{word.channel, word.layer}].push_back(std::move(word));
  }
  std::vector<Cue> cues;
  for (const auto& [voice, words] : voices) {
    SubtitleOptions narrower = limits;
    narrower.max_line_width -= static_cast<int>(channel_label(voice.first).size());
    narrower.max_line_width -= std::min(name_width, narrower.max_line_width / 2);
    std::ranges::move(
        cues_of(merge_unbreakable_words(words), narrower, milliseconds(transcript.duration)),
        std::back_inserter(cues));
  }
  std::ranges::stable_sort(cues, {}, &Cue::start);
  return cues;
}

}  // namespace pinna::formats
