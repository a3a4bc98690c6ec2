#include <algorithm>
#include <cctype>

#include "aligning/marks.hpp"
#include "aligning/readers.hpp"
#include "base/strings.hpp"
#include "text/unicode.hpp"

namespace pinna::aligning {
namespace {

// Moves one byte from `text` to `plain`, or the mark that a backslash escapes in Markdown.
void move_byte(std::string_view& text, std::string& plain, bool is_markdown) {
  if (is_markdown && text.size() > 1 && text[0] == '\\' &&
      std::ispunct(static_cast<unsigned char>(text[1])) != 0)
    text.remove_prefix(1);
  plain += text.front();
  text.remove_prefix(1);
}

// Takes "**Ann** [00:01:23]", "**Ann:**" or "**Ann**:". Other bold words are text.
std::optional<std::string> take_bold_name(std::string_view& text) {
  std::string_view rest = text;
  if (!take(rest, "**")) return std::nullopt;
  std::string name;
  while (!rest.empty() && !rest.starts_with("**")) move_byte(rest, name, true);
  if (!take(rest, "**")) return std::nullopt;
  take_spaces(rest);
  if (take_time_mark(rest)) {
    take(rest, ":");
  } else if (name.ends_with(':')) {
    name.pop_back();
  } else if (!take(rest, ":")) {
    return std::nullopt;
  }
  text = rest;
  return std::string(trim(name));
}

class PlainReader {
 public:
  PlainReader(TextLines lines, const IsWords& is_words) : is_words_(is_words) {
    // A gap at the start is a paragraph of its own.
    std::string_view first = lines.front();
    if (first.starts_with("[inaudible") && lines.size() > 2) first = lines[2];
    has_channels_ = take_mark(first, take_channel) != 0;
    is_markdown_ = std::ranges::any_of(lines, [&](std::string_view line) {
      take_channel(line);
      return take_mark(line, take_bold_name) ||
             (line.starts_with('[') && take_mark(line, take_time_mark));
    });
  }

  void read(std::string_view text, Break before) {
    const std::size_t first = script.size();
    Line& line = script.emplace_back(Line{.before = before});
    if (has_channels_) line.channel = take_mark(text, take_channel);
    line.speaker = take_mark(text, take_bold_name).value_or("");
    take_mark(text, take_time_mark);
    // Some sites put each line's time on a line before it.
    if (std::string_view rest = text; take_mark(rest, take_time) && rest.empty()) text = rest;
    take_spaces(text);
    read_words(text);
    for (Line& each : std::span(script).subspan(first)) each.text = text::trim_spaces(each.text);
    if (script[first].speaker.empty()) note_name(script[first]);
  }

  Script script;

 private:
  // Applies a `take_` function, unless what it takes is a part of the words.
  template <class Found>
  Found take_mark(std::string_view& text, Found (*take_it)(std::string_view&)) const {
    std::string_view rest = text;
    Found found = take_it(rest);
    if (!found || (is_words_ && is_words_(trim(text.substr(0, text.size() - rest.size())))))
      return {};
    text = rest;
    return found;
  }

  void read_words(std::string_view text) {
    while (!text.empty()) {
      if (text.front() == '[') {
        if (const auto time = take_mark(text, take_inaudible)) {
          script.push_back({.before = Break::none, .inaudible = time});
          continue;
        }
        if (const int channel = has_channels_ ? take_mark(text, take_channel) : 0) {
          script.push_back({.before = Break::none, .channel = channel});
          continue;
        }
        if (take_mark(text, take_time_mark)) {
          std::string& words = script.back().text;
          if (words.ends_with(' ') && (text.starts_with(' ') || text.starts_with(':')))
            words.pop_back();
          continue;
        }
      }
      move_byte(text, script.back().text, is_markdown_);
    }
  }

  const IsWords& is_words_;
  bool has_channels_ = false;
  bool is_markdown_ = false;
};

}  // namespace

Script read_plain(TextLines lines, const IsWords& is_words) {
  PlainReader reader(lines, is_words);
  const std::vector<bool> wraps = find_wraps(lines);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].empty()) continue;
    const Break within = wraps[i] ? Break::wrap : Break::line;
    reader.read(lines[i], i == 0 || lines[i - 1].empty() ? Break::paragraph : within);
  }
  return std::move(reader.script);
}

}  // namespace pinna::aligning
