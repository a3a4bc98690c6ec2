#include "formats/subtitles.hpp"

#include <iomanip>

#include "base/strings.hpp"
#include "formats/timed_words.hpp"
#include "text/unicode.hpp"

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

// SubRip has no escapes, so an invisible word joiner (U+2060) breaks up any text that players would
// parse as a tag or a timing line.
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

// Players lay lines out from left to right, which would put the closing punctuation of Arabic or
// Hebrew at the sentence's start. A right-to-left embedding (U+202B) sets the direction.
std::string lines_of(const Cue& cue, std::string (*escaped)(std::string_view)) {
  const bool is_embedded = text::is_mostly_right_to_left(join(cue.lines));
  std::string text;
  for (const std::string& line : cue.lines) {
    text +=
        (is_embedded ? text::encode_utf8(U"\x202B") + escaped(line) + text::encode_utf8(U"\x202C")
                     : escaped(line)) +
        '\n';
  }
  return text + '\n';
}

}  // namespace

std::string srt_cues(std::vector<Cue> cues, std::size_t number) {
  std::string file;
  for (Cue& cue : cues) {
    std::string channel = channel_label(cue.channel);
    std::string& line = cue.lines.front().insert(0, cue.name);
    // A label on a line of its own has no space after it.
    if (line == cue.name) (line.empty() ? channel : line).pop_back();
    file += concat(++number, '\n', timing_line(cue, ','), channel, lines_of(cue, srt_text));
  }
  return file;
}

// A voice tag is not shown, and holds for one cue only, so every cue has its own.
std::string vtt_cues(std::vector<Cue> cues) {
  std::string file;
  for (Cue& cue : cues) {
    std::erase(cue.lines, "");
    file += timing_line(cue, '.');
    if (!cue.speaker.empty()) {
      file += "<v " + vtt_text(cue.speaker) + '>';
    } else if (cue.channel != 0) {
      file += concat("<v Channel ", cue.channel, '>');
    }
    file += lines_of(cue, vtt_text);
  }
  return file;
}

}  // namespace pinna::formats
