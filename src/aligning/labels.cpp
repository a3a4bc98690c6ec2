#include "aligning/labels.hpp"

#include <algorithm>
#include <map>

#include "aligning/matching.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"

namespace pinna::aligning {
namespace {

// Such as "Ann", "SPEAKER_00", "Dr. van Dijk" or "张三", and not "He said".
bool looks_like_name(std::string_view name) {
  constexpr int kWidest = 32;
  constexpr int kWidestUnspaced = 12;
  const auto is_capitalised = [](std::string_view word) {
    const std::string_view first = word.substr(0, text::first_character(word).bytes);
    return text::title_case(first) == first;
  };
  const bool is_unspaced = text::is_unspaced(text::first_character(name).value);
  return text::is_word_character(text::first_character(name).value) &&
         text::display_width(name) <= (is_unspaced ? kWidestUnspaced : kWidest) &&
         std::ranges::count(name, ' ') < 4 &&
         name.find_first_of(",;!?\"") == std::string_view::npos && is_capitalised(name) &&
         is_capitalised(text::last_word(name));
}

struct NameUse {
  std::size_t lines = 0;
  std::size_t tokens = 0;
  std::size_t heard = 0;

  [[nodiscard]] bool is_spoken() const { return 2 * heard >= tokens; }
};

std::map<std::string, NameUse> uses_of_names(const Script& script, const Tokens& heard) {
  std::map<std::string, NameUse> uses;
  if (std::ranges::all_of(script, [](const Line& line) { return line.name.empty(); })) return uses;
  Tokens all;  // A name's source is twice its line's index, and the words' is one more.
  for (std::size_t i = 0; i < script.size(); ++i) {
    const std::string_view text = script[i].text;
    const std::size_t label = script[i].name.empty() ? 0 : script[i].label_bytes;
    if (label > 0) ++uses[script[i].name].lines;
    all.add(script[i].name, 2 * i, true);
    all.add(text.substr(label), (2 * i) + 1, true);
  }
  const Tokens written = all.spoken();
  const auto count = [&](const Token& token, std::size_t NameUse::* field) {
    if (token.source % 2 == 0) ++(uses[script[token.source / 2].name].*field);
  };
  for (const Token& token : written.list) count(token, &NameUse::tokens);
  for (const Match& match : match_tokens(written, heard.spoken()))
    count(written[match.written], &NameUse::heard);
  return uses;
}

std::set<std::string> find_speakers(const Script& script,
                                    const std::map<std::string, NameUse>& uses, bool is_dialogue) {
  const auto is_line = [](const Line& line) {
    return line.before >= Break::line && (line.markup != Markup::heading || !line.name.empty());
  };
  const auto lines = static_cast<std::size_t>(std::ranges::count_if(script, is_line));
  const bool are_all_named = std::ranges::all_of(script, [&](const Line& line) {
    return !is_line(line) || !line.name.empty() || !line.speaker.empty();
  });
  std::set<std::string> speakers;
  std::size_t labels = 0;
  for (const Line& line : script) {
    is_dialogue |= !line.speaker.empty();
    if (line.name.empty()) continue;
    const NameUse& use = uses.at(line.name);
    const bool is_usual = use.lines > 1 || (are_all_named && (is_dialogue || script.size() > 1));
    if (use.is_spoken() || !(is_usual || looks_like_name(line.name))) continue;
    speakers.insert(line.name);
    ++labels;
    is_dialogue |= line.markup == Markup::bold && line.label_bytes < line.text.size();
  }
  if (is_dialogue || speakers.empty()) return speakers;
  // A text's only label must open its only paragraph. A few labels later on must show people who
  // take turns. Any others are more likely headings.
  const auto first = std::ranges::find_if(script, is_line);
  const bool opens = first != script.end() && speakers.contains(first->name);
  const bool is_monologue =
      opens && std::ranges::count(script, Break::paragraph, &Line::before) <= 1;
  const bool take_turns = speakers.size() > 1 && labels > speakers.size();
  if (labels == 1 ? !is_monologue : !opens && !take_turns && 2 * labels <= lines) speakers.clear();
  return speakers;
}

void take_label(Line& line, std::string speaker, std::size_t bytes) {
  line.text = text::trim_spaces(std::string_view(line.text).substr(bytes));
  line.speaker = std::move(speaker);
  line.name.clear();
}

// A line without words passes its marks on to the next.
void carry_marks(Script& script) {
  Script lines;
  Line next{.before = Break::none};
  for (Line& line : script) {
    if (line.channel != 0) next.channel = line.channel;
    if (!line.speaker.empty()) {
      next.speaker = line.speaker;
      line.before = std::max(line.before, Break::line);
    }
    next.before = std::max(next.before, line.before);
    if (line.inaudible) next.inaudible = line.inaudible;
    if (line.text.empty()) continue;
    next.text = std::move(line.text);
    lines.push_back(next);
    next = {.before = Break::none, .speaker = next.speaker, .channel = next.channel};
  }
  if (next.inaudible) lines.push_back(next);
  script = std::move(lines);
}

}  // namespace

void settle_labels(Script& script, const Tokens& heard, const std::set<std::string>& known) {
  for (Line& line : script) {
    if (!line.speaker.empty() || line.before == Break::none) continue;
    if (line.markup != Markup::none && known.contains(line.name) &&
        !std::string_view(line.text).substr(line.label_bytes).starts_with(',')) {
      take_label(line, line.name, line.label_bytes);
      continue;
    }
    // A known name may itself hold a colon, so the longest one that fits is meant.
    const auto name = std::find_if(known.rbegin(), known.rend(), [&](const std::string& each) {
      return line.text.starts_with(each) &&
             std::string_view(line.text).substr(each.size()).starts_with(':');
    });
    if (name != known.rend()) take_label(line, *name, name->size() + 1);
  }
  std::map<std::string, NameUse> uses = uses_of_names(script, heard);
  for (Line& line : script) {
    if (line.markup != Markup::heading || line.name.empty()) continue;
    if (!uses[line.name].is_spoken()) line.text.clear();
    line.name.clear();
  }
  const std::set<std::string> speakers = find_speakers(script, uses, !known.empty());
  for (Line& line : script) {
    if (speakers.contains(line.name)) take_label(line, line.name, line.label_bytes);
  }
  carry_marks(script);
}

}  // namespace pinna::aligning
