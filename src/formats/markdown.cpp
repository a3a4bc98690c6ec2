#include "formats/markdown.hpp"

#include <iomanip>

#include "base/strings.hpp"
#include "formats/timed_words.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::formats {
namespace {

// A paragraph starts with its speaker or time, so only the marks that work within a line matter.
std::string markdown_text(std::string_view words) {
  const std::string line = text::on_one_line(words);
  std::string safe;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool is_entity = line[i] == '&' && i + 1 < line.size() && line[i + 1] != ' ';
    if (is_entity || std::string_view("\\`*_[]<>~").find(line[i]) != std::string_view::npos)
      safe += '\\';
    safe += line[i];
  }
  return safe;
}

std::string clock_time(double time, bool has_hours) {
  const std::int64_t seconds = milliseconds(time) / 1000;
  const auto part = [](std::int64_t value) {
    return concat(std::setfill('0'), std::setw(2), value);
  };
  return (has_hours || seconds >= 3600 ? part(seconds / 3600) + ':' : "") +
         part(seconds / 60 % 60) + ':' + part(seconds % 60);
}

// The longer a paragraph is, in columns, the shorter the pause that ends it.
bool ends_paragraph(const Segment& before, const Segment& next, int width) {
  if (before.speaker != next.speaker || before.channel != next.channel) return true;
  const std::int64_t pause = milliseconds(next.start) - milliseconds(before.end);
  const std::string_view last = std::string_view(before.text).substr(before.text.rfind(' ') + 1);
  if (text::closing_of(last) != text::Closing::sentence) return pause >= 5000 || width >= 900;
  return pause >= 3000 || (width >= 200 && pause >= 1500) || (width >= 350 && pause >= 700) ||
         width >= 550;
}

}  // namespace

std::string to_markdown(const Transcript& transcript) {
  std::string file;
  auto gap = transcript.gaps.begin();
  const auto add_gaps = [&](std::int64_t until) {
    for (; gap != transcript.gaps.end() && milliseconds(gap->start) < until; ++gap)
      file += concat(file.empty() ? "" : " ", "[inaudible ", clock_time(gap->start, false), ']');
  };
  const Segment* before = nullptr;
  for (int width = 0; const Segment& segment : transcript.segments) {
    add_gaps(milliseconds(segment.start));
    if (before == nullptr || ends_paragraph(*before, segment, width)) {
      file += concat(file.empty() ? "" : "\n\n", markdown_text(channel_label(segment.channel)),
                     segment.speaker.empty() ? "" : "**" + markdown_text(segment.speaker) + "** ",
                     '[', clock_time(segment.start, true), ']');
      width = 0;
    }
    (file += text::separator(file, segment.text)) += markdown_text(segment.text);
    width += text::display_width(segment.text) + 1;
    before = &segment;
  }
  add_gaps(INT64_MAX);
  return file.empty() ? file : file + '\n';
}

}  // namespace pinna::formats
