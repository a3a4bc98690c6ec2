#include "editing/spellings.hpp"

#include <algorithm>

#include "base/line_reader.hpp"
#include "pinna/word_lists.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace editing {
namespace {

char32_t folded(char32_t character) {
  if (character == U'’') return U'\'';
  if (character < 128) return character >= U'A' && character <= U'Z' ? character + 32 : character;
  return text::first_character(text::lower_case(text::encode_utf8({&character, 1}))).value;
}

bool is_capital(char32_t character) {
  return text::is_letter(character) && folded(character) != character;
}

bool is_joint(char32_t character) {
  return text::is_space(character) || character == U'-';
}

bool is_stop(char32_t character) {
  return character == U'.' || character == U',';
}

// An apostrophe between letters is within a word, except before the "s" of a possessive.
bool is_word_edge(std::u32string_view text, std::size_t at) {
  const auto is_inside = [&](std::size_t i) {
    return i < text.size() && text::is_word_character(text[i]) && !text::is_unspaced(text[i]);
  };
  if (at == 0 || !is_inside(at - 1)) return true;
  if (at < text.size() && folded(text[at]) == U'\'' && is_inside(at + 1))
    return folded(text[at + 1]) == U's' && !is_inside(at + 2);
  return !is_inside(at);
}

std::string unquoted(std::string_view cell) {
  const std::string words = text::trim_spaces(cell);
  const bool is_quoted = words.size() > 1 && words.front() == '"' && words.back() == '"';
  return is_quoted ? words.substr(1, words.size() - 2) : words;
}

// Returns what is heard and what is written. A spreadsheet's two columns are a rule too.
std::pair<std::string, std::string> parse_rule(std::string_view rule) {
  if (!text::is_text(rule)) fail(ErrorCode::invalid_argument, "a spelling is not UTF-8");
  const std::size_t after_quote = rule.starts_with('"') ? rule.find('"', 1) : 0;
  std::pair sides(unquoted(rule), unquoted(rule));
  for (const std::string_view sign : {"\t", "=>", "->", "→", "=", ";", ","}) {
    const std::size_t at = rule.find(sign, after_quote);
    if (at == std::string_view::npos) continue;
    const std::string right = text::trim_spaces(rule.substr(at + sign.size()));
    if (!right.starts_with('"') && right.find(sign) != std::string::npos)
      fail(ErrorCode::invalid_argument, "the spelling \"", rule, "\" has more than two parts");
    sides = {unquoted(rule.substr(0, at)), unquoted(right)};
    break;
  }
  if (text::trim_spaces(sides.second).empty() ||
      std::ranges::none_of(text::decode_utf8(sides.first), text::is_word_character))
    fail(ErrorCode::invalid_argument, "the spelling \"", rule, "\" is not HEARD = WRITTEN");
  return sides;
}

// "US" and "Will" are also "us" and "will". A list in capitals says nothing about case.
bool has_own_spelling(std::string_view hotword, bool list_has_case) {
  const std::u32string letters = text::decode_utf8(hotword);
  const auto capitals = std::ranges::count_if(letters, is_capital);
  if (!list_has_case || capitals == 0) return false;
  if (capitals == std::ssize(letters)) return letters.size() >= 4;
  return letters.size() >= 5 || capitals > 1 || !is_capital(letters.front());
}

}  // namespace

Spellings::Spellings(std::span<const std::string> rules, std::span<const std::string> hotwords) {
  const bool has_case = std::ranges::any_of(hotwords, [](const std::string& hotword) {
    return std::ranges::any_of(text::decode_utf8(hotword), [](char32_t character) {
      return text::is_letter(character) && !is_capital(character);
    });
  });
  for (const std::string& hotword : hotwords) {
    if (has_own_spelling(hotword, has_case)) add(hotword, hotword);
  }
  for (const std::string& rule : rules) {
    const auto [heard, written] = parse_rule(rule);
    add(heard, written);
  }
}

void Spellings::add(std::string_view heard, std::string_view written) {
  Entry entry{text::decode_utf8(text::trim_spaces(text::on_one_line(written))), {}};
  std::u32string key;
  char32_t before = U' ';
  for (const char32_t character : text::decode_utf8(text::composed(heard))) {
    const bool is_between = is_joint(character) || is_stop(character);
    const bool is_hump = is_capital(character) && !is_capital(before);
    if (is_between || is_hump || text::is_number(character) != text::is_number(before))
      entry.joints.push_back(key.size());
    entry.takes_marks |= is_stop(character);
    if (!is_between) key += folded(character);
    before = character;
  }
  if (!key.empty()) entries_[key] = std::move(entry);
}

std::pair<const Spellings::Entry*, std::size_t> Spellings::longest_match(
    std::u32string_view rest) const {
  std::pair<const Entry*, std::size_t> best;
  std::u32string key;
  std::vector<std::size_t> joints;
  bool has_marks = false;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (is_joint(rest[i]) || is_stop(rest[i])) {
      if (key.empty()) break;
      if (joints.empty() || joints.back() != key.size()) joints.push_back(key.size());
      has_marks |= is_stop(rest[i]);
      continue;
    }
    key += folded(rest[i]);
    if (!is_word_edge(rest, i + 1)) continue;
    const auto found = entries_.lower_bound(key);
    if (found == entries_.end() || !found->first.starts_with(key)) break;
    const Entry& entry = found->second;
    if (found->first == key && std::ranges::includes(entry.joints, joints) &&
        (entry.takes_marks || !has_marks))
      best = {&entry, i + 1};
  }
  return best;
}

std::string Spellings::operator()(std::string_view text) const {
  const std::u32string all = text::decode_utf8(text);
  std::u32string out;
  for (std::size_t at = 0; at < all.size();) {
    const auto [entry, length] = is_word_edge(all, at)
                                     ? longest_match(std::u32string_view(all).substr(at))
                                     : std::pair<const Entry*, std::size_t>();
    if (entry == nullptr) {
      out += all[at++];
      continue;
    }
    std::u32string written = entry->written;
    if (is_capital(all[at]) && std::ranges::none_of(written, is_capital))
      written[0] = text::first_character(text::title_case(text::encode_utf8(written))).value;
    out += written;
    at += length;
    if (written.ends_with(U'.') && at < all.size() && all[at] == U'.') ++at;
  }
  return text::encode_utf8(out);
}

}  // namespace editing

std::vector<std::string> read_spellings(const std::filesystem::path& path) {
  std::vector<std::string> rules;
  LineReader lines(path, ErrorCode::invalid_argument);
  lines.limit_size(4 << 20);
  while (const auto line = lines.next()) {
    std::string rule(*line);
    rule.erase(rule.find_last_not_of(",; \t") + 1);  // A spreadsheet pads its rows.
    if (rule.empty() || rule.starts_with('#')) continue;
    try {
      std::ignore = editing::parse_rule(rule);
    } catch (const Error& error) {
      lines.reject(error.what());
    }
    rules.push_back(std::move(rule));
  }
  if (rules.empty()) fail(ErrorCode::invalid_argument, path.string(), " holds no spellings");
  return rules;
}

}  // namespace pinna
