#include "formats/subtitles.hpp"

#include <iomanip>

#include "base/strings.hpp"
#include "formats/cues.hpp"
#include "formats/timed_words.hpp"

namespace pinna::formats {
namespace {

std::string timing_line(const Cue& cue, char point) {
  const auto stamp = [point](std::int64_t time) {
    return concat(std::setfill('0'), std::setw(2), time / 3600000, ':', std::setw(2),
                  time / 60000 % 60, ':', std::setw(2), time / 1000 % 60, point, std::setw(3),
                  time % 1000);
  };
  return stamp(cue.start) + " --> " + stamp(cue.end) + '\n';
}

// SubRip has no escapes, so an invisible word joiner breaks up what players would take for a tag or
// for a line of times.
std::string srt_text(std::string_view line) {
  const bool may_be_times = line.substr(0, line.find("-->")).find(':') != std::string_view::npos;
  std::string safe;
  for (; !line.empty(); line.remove_prefix(1)) {
    safe += line.front();
    const bool opens_tag = (line.starts_with('<') && line.find('>') != std::string_view::npos) ||
                           (line.starts_with('{') && line.find('}') != std::string_view::npos) ||
                           line.starts_with('\\');
    if ((opens_tag && !line.substr(1).starts_with(' ')) ||
        (may_be_times && line.starts_with("-->"))) {
      safe += "\u2060";
    }
  }
  return safe;
}

std::string vtt_text(std::string_view line) {
  std::string safe;
  for (const char c : line) {
    if (c == '&') {
      safe += "&amp;";
    } else if (c == '<' || c == '>') {
      safe += c == '<' ? "&lt;" : "&gt;";
    } else {
      safe += c;
    }
  }
  return safe;
}

}  // namespace

std::string to_srt(const Transcript& transcript, const SubtitleOptions& limits) {
  std::string file;
  std::size_t number = 0;
  for (const Cue& cue : make_cues(transcript, limits)) {
    file += concat(++number, '\n', timing_line(cue, ','), channel_label(cue.channel));
    for (const std::string& line : cue.lines) file += srt_text(line) + '\n';
    file += '\n';
  }
  return file;
}

std::string to_vtt(const Transcript& transcript, const SubtitleOptions& limits) {
  std::string file = "WEBVTT\n\n";
  for (const Cue& cue : make_cues(transcript, limits)) {
    file += timing_line(cue, '.');
    if (cue.channel != 0) file += concat("<v Channel ", cue.channel, '>');
    for (const std::string& line : cue.lines) file += vtt_text(line) + '\n';
    file += '\n';
  }
  return file;
}

}  // namespace pinna::formats
