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

std::optional<std::string> take_bold(std::string_view& text) {
  std::string_view rest = text;
  if (!take(rest, "**")) return std::nullopt;
  std::string words;
  while (!rest.empty() && !rest.starts_with("**")) move_byte(rest, words, true);
  if (!take(rest, "**")) return std::nullopt;
  text = rest;
  return std::string(trim(words));
}

// Takes "**Ann** [00:01:23]", "**Ann:**" or "**Ann**:". Other bold words may be text.
std::optional<std::string> take_bold_name(std::string_view& text) {
  std::string_view rest = text;
  std::optional<std::string> name = take_bold(rest);
  if (!name) return std::nullopt;
  take_spaces(rest);
  if (take_time_mark(rest)) {
    take(rest, ":");
  } else if (is_rubric(*name) || !(name->ends_with(':') || take(rest, ":"))) {
    return std::nullopt;
  } else if (name->ends_with(':')) {
    name->pop_back();
  }
  text = rest;
  return std::string(trim(*name));
}

bool is_alphanumeric(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

// The marks that close an emphasis at the start of `text`, as in "*so* it is", if there is one.
std::string_view closing_emphasis(std::string_view text) {
  constexpr std::size_t kLongestEmphasis = 1000;
  text = text.substr(0, kLongestEmphasis);
  const std::size_t length = text.find_first_not_of(text.front());
  if (length > 3 || text[length] == ' ') return {};
  for (std::size_t at = length; (at = text.find(text.substr(0, length), at + 1)) < text.size();) {
    const bool is_within =
        text.substr(at + length).starts_with(text.front()) || is_alphanumeric(text, at + length);
    if (text[at - 1] != ' ' && text[at - 1] != '\\' && !is_within) return text.substr(at, length);
  }
  return {};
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
      return take_mark(line, take_bold) || take_heading(line) ||
             (line.starts_with('[') && take_mark(line, take_time_mark));
    });
  }

  void read(std::string_view text, Break before) {
    const std::size_t first = script.size();
    const std::string_view whole = text;
    if (is_markdown_ && text.size() > 2 && text.find_first_not_of('-') == std::string_view::npos &&
        !is_words(text))
      return;
    const bool is_heading = take_heading(text);
    Line& line = script.emplace_back(Line{.before = before});
    if (has_channels_) line.channel = take_mark(text, take_channel);
    line.speaker = take_mark(text, take_bold_name).value_or("");
    take_mark(text, take_time_mark);
    line.is_timed = whole.substr(0, whole.size() - text.size()).ends_with(']');
    // Some sites put each line's time on a line before it.
    if (std::string_view rest = text; take_mark(rest, take_time) && rest.empty()) text = rest;
    take_spaces(text);
    read_words(text);
    for (Line& each : std::span(script).subspan(first)) each.text = text::trim_spaces(each.text);
    if (script[first].speaker.empty()) note_opening(script[first], text, is_heading);
  }

  Script script;

 private:
  [[nodiscard]] bool is_words(std::string_view mark) const { return is_words_ && is_words_(mark); }

  bool take_heading(std::string_view& text) const {
    const std::size_t level = text.find_first_not_of('#');
    if (level == 0 || level > 6 || text[level] != ' ' ||
        is_words(text.substr(0, text.find(' ', level + 1))))
      return false;
    text.remove_prefix(level + 1);
    return true;
  }

  static void note_opening(Line& line, std::string_view source, bool is_heading) {
    const std::optional<std::string> bold = take_bold(source);
    if (!is_heading && (!bold || !line.text.starts_with(*bold) || is_rubric(*bold)))
      return note_name(line);
    line.markup = is_heading ? Markup::heading : Markup::bold;
    line.name = is_heading ? line.text : bold.value_or("");
    line.label_bytes = line.name.size();
  }

  // Passes over a mark that opens or closes an emphasis. A text that is being corrected may have
  // gained those whatever its format, but in a plain script they are the writer's own.
  bool take_emphasis(std::string_view& text, std::vector<std::string_view>& closers) const {
    if (!closers.empty() && closers.back().data() == text.data()) {
      text.remove_prefix(closers.back().size());
      closers.pop_back();
      return true;
    }
    const std::string& before = script.back().text;
    if (!(is_markdown_ || is_words_) || (text.front() != '*' && text.front() != '_') ||
        is_alphanumeric(before, before.size() - 1) || before.ends_with(text.front()))
      return false;
    const std::string_view closer = closing_emphasis(text);
    if (closer.empty() || is_words(text.substr(0, text.find(' ')))) return false;
    closers.push_back(closer);
    text.remove_prefix(closer.size());
    return true;
  }

  // Applies a `take_` function, unless what it takes is a part of the words.
  template <class Found>
  Found take_mark(std::string_view& text, Found (*take_it)(std::string_view&)) const {
    std::string_view rest = text;
    Found found = take_it(rest);
    if (!found || is_words(trim(text.substr(0, text.size() - rest.size())))) return {};
    text = rest;
    return found;
  }

  void read_words(std::string_view text) {
    for (std::vector<std::string_view> closers; !text.empty();) {
      if (take_emphasis(text, closers)) continue;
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
