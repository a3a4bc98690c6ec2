#include <algorithm>
#include <array>
#include <charconv>

#include "aligning/marks.hpp"
#include "aligning/readers.hpp"
#include "base/strings.hpp"
#include "text/unicode.hpp"

namespace pinna::aligning {
namespace {

bool is_timing_line(std::string_view line) {
  return line.find("-->") != std::string_view::npos && take_time_range(line);
}

// Takes a character reference, such as "&amp;" or "&#39;".
std::optional<std::string> take_reference(std::string_view& text) {
  static constexpr std::array<std::pair<const char*, const char*>, 8> kNamed{{{"&amp;", "&"},
                                                                              {"&lt;", "<"},
                                                                              {"&gt;", ">"},
                                                                              {"&quot;", "\""},
                                                                              {"&apos;", "'"},
                                                                              {"&nbsp;", "\u00A0"},
                                                                              {"&lrm;", ""},
                                                                              {"&rlm;", ""}}};
  for (const auto& [name, character] : kNamed) {
    if (take(text, name)) return character;
  }
  std::string_view rest = text;
  if (!take(rest, "&#")) return std::nullopt;
  const int base = take(rest, "x") ? 16 : 10;
  const std::string digits(rest.substr(0, std::min<std::size_t>(rest.find(';'), 7)));
  std::uint32_t code = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
  rest.remove_prefix(parsed.ptr - digits.data());
  if (code < ' ' || code > 0x10FFFF || !take(rest, ";")) return std::nullopt;
  text = rest;
  return text::valid_utf8(text::encode_utf8(std::u32string(1, code)));
}

// Takes a tag that players know, and returns what is within its brackets. Any other is text.
std::optional<std::string_view> take_tag(std::string_view& text) {
  static constexpr std::array<std::string_view, 12> kTags{
      "i", "b", "u", "s", "c", "v", "font", "lang", "ruby", "rt", "br", "span"};
  constexpr std::size_t kLongestTag = 300;
  const bool is_override = text.starts_with("{\\");
  if (!is_override && !text.starts_with('<')) return std::nullopt;
  const std::size_t end = text.substr(0, kLongestTag).find(is_override ? '}' : '>');
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view tag = text.substr(1, end - 1);
  std::string_view name = tag;
  take(name, "/");
  if (!is_override && !take_time(name) &&
      std::ranges::count(kTags, text::lower_case(name.substr(0, name.find_first_of(" ./")))) == 0)
    return std::nullopt;
  text.remove_prefix(end + 1);
  return tag;
}

std::string without_references(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    if (const auto character = take_reference(text)) {
      plain += *character;
    } else {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain;
}

void set_voice(Line& line, const std::string& voice) {
  std::string_view number = voice;
  const std::string label = take(number, "Channel ") ? concat('[', number, "] ") : "";
  number = label;
  line.channel = take_channel(number);
  if (line.channel == 0) line.speaker = voice;
}

// SubRip has no labels, so people and Pinna write "[Ann] " or "ANN: " before the words.
void finish_cue_line(Line& line, bool is_vtt) {
  const std::string whole = text::trim_spaces(is_vtt ? without_references(line.text) : line.text);
  std::string_view rest = whole;
  if (const int channel = is_vtt ? 0 : take_channel(rest)) line.channel = channel;
  line.text = rest;
  const std::size_t end = rest.find(']');
  if (!line.speaker.empty()) return;
  if (!rest.starts_with('[') || end == std::string_view::npos) return note_name(line);
  line.name = trim(rest.substr(1, end - 1));
  line.label_bytes = end + 1;
}

// A voice tag within the line starts another.
Script read_cue_line(std::string_view text, bool is_vtt) {
  Script lines(1);
  while (!text.empty()) {
    // Writers add these to set the direction, or to keep text from being taken for a tag.
    if (take(text, "\u2060") || take(text, "\xE2\x80\xAB") || take(text, "\xE2\x80\xAC")) continue;
    const auto tag = take_tag(text);
    if (!tag) {
      lines.back().text += text.front();
      text.remove_prefix(1);
    } else if (*tag == "rt") {  // A reading aid, which repeats the word before it.
      text.remove_prefix(std::min(text.find('<'), text.size()));
    } else if (tag->starts_with("br")) {
      lines.emplace_back();
    } else if (const std::size_t space = tag->find(' ');
               tag->starts_with('v') && space != std::string_view::npos) {
      set_voice(lines.emplace_back(), without_references(trim(tag->substr(space))));
    }
  }
  for (Line& line : lines) finish_cue_line(line, is_vtt);
  return lines;
}

}  // namespace

bool are_subtitles(TextLines lines) {
  return lines.front().starts_with("WEBVTT") ||
         std::ranges::any_of(lines.first(std::min<std::size_t>(lines.size(), 2)), is_timing_line);
}

Script read_subtitles(TextLines lines) {
  const bool is_vtt = lines.front().starts_with("WEBVTT");
  // Automatic captions time each word, and show each line again as it rolls up.
  const bool rolls = std::ranges::any_of(
      lines, [](std::string_view line) { return line.find("><c>") != std::string_view::npos; });
  Script script;
  std::string last_words;
  bool is_in_cue = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const bool is_number = lines[i].find_first_not_of("0123456789") == std::string_view::npos;
    if (is_timing_line(lines[i])) {
      is_in_cue = true;
    } else if (lines[i].empty()) {
      // In WebVTT, notes, styles and a cue's name follow an empty line.
      is_in_cue = is_in_cue && (!is_vtt || is_timing_line(lines[i - 1]));
    } else if (is_in_cue && (i + 1 >= lines.size() || !is_timing_line(lines[i + 1]) ||
                             (!is_number && !lines[i - 1].empty()))) {
      for (Line& line : read_cue_line(lines[i], is_vtt)) {
        if (rolls && line.text == last_words && lines[i].find('<') == std::string_view::npos)
          continue;
        if (!line.text.empty()) last_words = line.text;
        script.push_back(std::move(line));
      }
    }
  }
  // Brackets also describe sounds. They hold names only if the first words have them.
  const auto is_bracketed = [](const Line& line) { return line.text.starts_with('['); };
  const bool has_names = !script.empty() && is_bracketed(script.front()) &&
                         script.front().label_bytes < script.front().text.size();
  for (Line& line : script) {
    if (is_bracketed(line) && !has_names) line.name.clear();
  }
  return script;
}

}  // namespace pinna::aligning
