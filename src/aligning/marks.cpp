#include "aligning/marks.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "text/unicode.hpp"

namespace pinna::aligning {
namespace {

std::optional<int> take_number(std::string_view& text, std::size_t fewest, std::size_t most) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits < fewest || digits > most) return std::nullopt;
  const int number = std::stoi(std::string(text.substr(0, digits)));
  text.remove_prefix(digits);
  return number;
}

}  // namespace

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

void take_spaces(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::optional<double> take_time(std::string_view& text) {
  std::string_view rest = text;
  const auto first = take_number(rest, 1, 4);
  if (!first) return std::nullopt;
  double seconds = *first;
  int fields = 1;
  for (std::string_view next = rest; fields < 3 && take(next, ":"); ++fields, rest = next) {
    const auto field = take_number(next, 2, 2);
    if (!field) break;
    seconds = (60 * seconds) + *field;
  }
  if (fields == 1) return std::nullopt;
  if (std::string_view next = rest; (take(next, ".") || take(next, ",")) && take_number(next, 1, 6))
    rest = next;
  text = rest;
  return seconds;
}

bool take_time_range(std::string_view& text) {
  std::string_view rest = text;
  if (!take_time(rest)) return false;
  take_spaces(rest);
  if (!take(rest, "-->") && !take(rest, "->") && !take(rest, "-")) return false;
  take_spaces(rest);
  if (!take_time(rest)) return false;
  text = rest;
  return true;
}

bool take_time_mark(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view closer = text.starts_with('[') ? "]" : ")";
  if (!(take(rest, "[") || take(rest, "(")) || !(take_time_range(rest) || take_time(rest)) ||
      !take(rest, closer))
    return false;
  text = rest;
  return true;
}

int take_channel(std::string_view& text) {
  std::string_view rest = text;
  const bool is_escaped = take(rest, "\\");
  if (!take(rest, "[")) return 0;
  const int channel = take_number(rest, 1, 2).value_or(0);
  if (is_escaped) take(rest, "\\");
  if (channel == 0 || !take(rest, "] ")) return 0;
  text = rest;
  return channel;
}

std::optional<double> take_inaudible(std::string_view& text) {
  std::string_view rest = text;
  if (!take(rest, "[inaudible ") && !take(rest, "[Inaudible ") && !take(rest, "[INAUDIBLE "))
    return std::nullopt;
  const auto time = take_time(rest);
  if (!time || !take(rest, "]")) return std::nullopt;
  text = rest;
  return time;
}

bool is_rubric(std::string_view words) {
  constexpr std::string_view kRubrics =
      " action agenda aside attention background bridge caution caveat chapter chorus comment"
      " conclusion context correction date deadline decision disclaimer edit example fyi goal hint"
      " hook important interlude intro introduction n.b. nb next note notes notice outro p.s. part"
      " pre-chorus problem ps quote refrain reminder result section sidenote solution source stanza"
      " step subject summary takeaway tip title tl;dr todo topic update urgent verse warning"
      " achtung anmerkung beispiel fazit hinweis strophe wichtig couplet exemple remarque résumé"
      " aviso coro ejemplo estribillo importante nota resumen ritornello 注 注意 备注 副歌 ";
  return kRubrics.find(' ' + text::lower_case(words.substr(0, words.find_first_of(" :"))) + ' ') !=
         std::string_view::npos;
}

void note_name(Line& line) {
  constexpr std::size_t kLongestName = 100;
  const std::string_view text = line.text;
  for (std::size_t end = 1; end < std::min(text.size(), kLongestName); ++end) {
    std::string_view rest = text.substr(end);
    take_spaces(rest);
    // Some services write a name and a time on a line of their own, two spaces apart.
    const bool is_apart = text.size() - end - rest.size() > 1;
    const bool is_timed = take_time_mark(rest) || (is_apart && take_time(rest));
    const bool is_label = (is_timed && rest.empty()) || take(rest, "：") ||
                          (take(rest, ":") && (rest.empty() || rest[0] == ' ' || rest[0] == '\t'));
    if (!is_label) continue;
    if (!is_timed && is_rubric(text.substr(0, end))) return;
    line.name = trim(text.substr(0, end));
    line.label_bytes = text.size() - rest.size();
    return;
  }
}

}  // namespace pinna::aligning
