#include "aligning/script.hpp"

#include <algorithm>

#include "aligning/marks.hpp"
#include "aligning/readers.hpp"
#include "base/error.hpp"
#include "editing/tags.hpp"
#include "pinna/editing.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::aligning {
namespace {

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const auto length =
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    std::string_view line = text.substr(0, length);
    text.remove_prefix(line.size());
    if (!take(text, "\r\n") && !take(text, "\n")) take(text, "\r");
    take(line, "\uFEFF");
    line = trim(line);
    if (!line.empty() || (!lines.empty() && !lines.back().empty())) lines.push_back(line);
  }
  return lines;
}

Script script_of(const std::vector<Segment>& segments) {
  Script script;
  for (const Segment& segment : segments) {
    if (editing::is_unscripted(segment)) continue;
    const Break before =
        editing::breaks_before(segment).size() > 1 ? Break::paragraph : Break::line;
    script.push_back({text::on_one_line(segment.text), before, segment.speaker, segment.channel});
  }
  return script;
}

}  // namespace

bool is_subtitles(std::string_view text) {
  constexpr std::size_t kOpening = 1000;
  const auto lines = split_lines(trim(text).substr(0, kOpening));
  return !lines.empty() && are_subtitles(lines);
}

bool is_json(std::string_view text) {
  take(text, "[");
  text = trim(text);
  return take(text, "{") && trim(text).starts_with('"');
}

bool has_speakers(const Script& script) {
  return std::ranges::any_of(script, [](const Line& line) { return !line.speaker.empty(); });
}

Script read_script(std::string_view text, const IsWords& is_words) {
  take(text, "\uFEFF");
  text = trim(text);
  Script script;
  if (is_json(text) && !(is_words && is_words(text.substr(0, 2)))) {
    script = script_of(read_transcript(text).transcript.segments);
  } else if (text.size() > kMaxScriptBytes) {
    fail(ErrorCode::invalid_argument, "the text is over the limit of ", mebibytes(kMaxScriptBytes));
  } else if (!text::is_text(text)) {
    fail(ErrorCode::invalid_argument, "the text is not UTF-8");
  } else if (const auto lines = split_lines(text); !lines.empty()) {
    script = are_subtitles(lines) ? read_subtitles(lines) : read_plain(lines, is_words);
  }
  return script;
}

std::string text_of(const Script& script) {
  std::string text;
  for (const Line& line : script) {
    if (line.text.empty()) continue;
    if (line.before == Break::none || text.empty()) {
      text += text::separator(text, line.text);
    } else {
      text += line.before == Break::paragraph ? "\n\n" : "\n";
    }
    text += line.text;
  }
  return text;
}

}  // namespace pinna::aligning
