#include "editing/spellings.hpp"

#include <algorithm>

#include "base/line_reader.hpp"
#include "pinna/word_lists.hpp"
#include "text/function_words.hpp"
#include "text/punctuation.hpp"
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

bool is_small(char32_t character) {
  return text::is_letter(character) && !is_capital(character);
}

char32_t capital_of(char32_t character) {
  return text::first_character(text::title_case(text::encode_utf8({&character, 1}))).value;
}

bool is_in_word(std::u32string_view text, std::size_t at) {
  return at < text.size() && text::is_word_character(text[at]) && !text::is_unspaced(text[at]);
}

bool is_between_digits(std::u32string_view text, std::size_t at) {
  return at > 0 && at + 1 < text.size() && text::is_number(text[at - 1]) &&
         text::is_number(text[at + 1]);
}

// Whether the character only parts others. Those of "1.5", "9-11" and ".NET" say something.
bool is_filling(std::u32string_view text, std::size_t at) {
  const bool opens_word = text[at] == U'.' && (at == 0 || text::is_space(text[at - 1]));
  return (is_joint(text[at]) || is_stop(text[at])) && !is_between_digits(text, at) &&
         !(opens_word && is_in_word(text, at + 1));
}

// "U.S.A" and "1,500" are one word each. So is "we'll", but a possessive's "s" is apart.
bool is_word_edge(std::u32string_view text, std::size_t at) {
  const auto binds = [&](std::size_t i) {
    if (i >= text.size() || !is_in_word(text, i - 1) || !is_in_word(text, i + 1)) return false;
    if (folded(text[i]) == U'\'') return folded(text[i + 1]) != U's' || is_in_word(text, i + 2);
    return text[i] == U'.' || (text[i] == U',' && is_between_digits(text, i));
  };
  if (at == 0) return true;
  if (is_in_word(text, at - 1)) return !is_in_word(text, at) && !binds(at);
  return text[at - 1] == U'\'' || text[at - 1] == U'’' || !binds(at - 1);
}

// Without its stops, "U.S." is "us" and "No." is "no". "D.C." has no vowel, and so is no word.
bool is_telling_stop(std::u32string_view phrase, std::size_t at) {
  if (phrase[at] != U'.') return false;
  const std::size_t first = phrase.rfind(U' ', at) + 1;
  const std::u32string_view word = phrase.substr(first, phrase.find(U' ', at) - first);
  const bool is_last = first + word.size() == at + 1;
  if (is_last && (word.size() < phrase.size() || std::ranges::count(word, U'.') > 1)) return false;
  return std::ranges::any_of(word, [](char32_t character) {
    return character > 127 ||
           std::u32string_view(U"aeiouy").find(folded(character)) != std::u32string_view::npos;
  });
}

bool starts_sentence(std::u32string_view text, std::size_t at) {
  while (at > 0 && (text::is_space(text[at - 1]) || text::opens_phrase(text[at - 1]))) --at;
  if (at > 0 && text[at - 1] == U'"' && (at == 1 || text[at - 2] == U' ')) return true;
  return at == 0 || text::closing_of(text::last_word(text::encode_utf8(text.substr(0, at)))) ==
                        text::Closing::sentence;
}

// Whether an abbreviation's full stop before `rest` also ends the sentence.
bool follows_sentence(std::u32string_view rest) {
  const std::u32string_view next(std::ranges::find_if(rest, text::is_word_character), rest.end());
  if (next.empty()) return rest.find_first_of(U",;:?!") == std::u32string_view::npos;
  return is_capital(next.front()) &&
         text::FunctionWords::of("en")->role_of(
             text::encode_utf8(next.substr(0, next.find(U' ')))) != text::WordRole::content;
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
    return std::ranges::any_of(text::decode_utf8(hotword), is_small);
  });
  for (const std::string& hotword : hotwords) {
    if (has_own_spelling(hotword, has_case)) add(hotword, hotword);
  }
  std::vector<std::pair<std::string, std::string>> sides(rules.size());
  std::ranges::transform(rules, sides.begin(), parse_rule);
  // "Jersey = New Jersey" must pass over "New Jersey".
  for (const auto& [heard, written] : sides) {
    Spellings alone;
    alone.add(heard, written);
    if (alone(written).size() > written.size()) add(written, written);
  }
  for (const auto& [heard, written] : sides) add(heard, written);
}

void Spellings::Outline::add(std::u32string_view text, std::size_t at) {
  if (!is_filling(text, at)) return key.push_back(folded(text[at]));
  if (joints.empty() || joints.back() != key.size()) joints.push_back(key.size());
  if (is_stop(text[at])) stops.push_back(key.size());
}

void Spellings::add(std::string_view heard, std::string_view written) {
  const std::u32string phrase = text::decode_utf8(text::composed(heard));
  Entry entry{.written = text::decode_utf8(text::trim_spaces(text::on_one_line(written))),
              .is_capitalised = is_capital(phrase.front())};
  Outline& outline = entry.heard;
  char32_t before = U' ';
  for (std::size_t i = 0; i < phrase.size(); before = phrase[i++]) {
    const bool is_hump = is_capital(phrase[i]) && !is_capital(before);
    if (is_hump || text::is_number(phrase[i]) != text::is_number(before))
      outline.joints.push_back(outline.key.size());
    if (is_filling(phrase, i) && is_telling_stop(phrase, i))
      entry.telling.push_back(outline.key.size());
    outline.add(phrase, i);
  }
  if (std::u32string key = outline.key; !key.empty())
    entries_.emplace(std::move(key), std::move(entry));
}

Spellings::Hit Spellings::longest_match(std::u32string_view text, std::size_t first,
                                        bool has_case) const {
  Hit best;
  Outline seen;
  bool has_inner_capital = false;  // "US" is no more the word "us" than "U.S." is.
  for (std::size_t i = first; i < text.size(); ++i) {
    seen.add(text, i);
    if (seen.key.empty()) break;
    has_inner_capital |= has_case && is_capital(text[i]) && i > first && is_in_word(text, i - 1);
    if (is_filling(text, i) || !is_word_edge(text, i + 1)) continue;
    auto found = entries_.lower_bound(seen.key);
    if (found == entries_.end() || !found->first.starts_with(seen.key)) break;
    const auto is_shown = [&](std::size_t stop) {
      if (stop == seen.key.size()) return text.substr(i + 1).starts_with(U'.');
      return has_inner_capital || std::ranges::binary_search(seen.joints, stop);
    };
    for (; found != entries_.end() && found->first == seen.key; ++found) {
      const Entry& entry = found->second;
      if (std::ranges::includes(entry.heard.joints, seen.joints) &&
          std::ranges::includes(entry.heard.stops, seen.stops) &&
          std::ranges::all_of(entry.telling, is_shown))
        best = {&entry, i + 1 - first};
    }
  }
  return best;
}

std::string Spellings::operator()(std::string_view text) const {
  const std::u32string all = text::decode_utf8(text);
  const bool has_case = std::ranges::any_of(all, is_small);
  // Some models write only capitals, and no punctuation.
  const bool is_in_capitals = !has_case && all.find_first_of(U".,?!") == std::u32string::npos;
  std::u32string out;
  for (std::size_t at = 0; at < all.size();) {
    const auto [entry, length] = is_word_edge(all, at) ? longest_match(all, at, has_case) : Hit();
    if (entry == nullptr) {
      out += all[at++];
      continue;
    }
    std::u32string written = entry->written;
    if (is_capital(all[at]) && std::ranges::none_of(written, is_capital)) {
      // The capital of "OK" belongs to that spelling, and not to its place.
      const bool is_own = entry->is_capitalised || (length > 1 && is_capital(all[at + 1]));
      if (is_in_capitals) std::ranges::transform(written, written.begin(), capital_of);
      if (!is_own || starts_sentence(all, at)) written[0] = capital_of(written[0]);
    }
    out += written;
    at += length;
    const std::u32string_view rest = std::u32string_view(all).substr(at);
    const bool had_stop = std::ranges::binary_search(entry->heard.stops, entry->heard.key.size());
    if (rest.starts_with(U'.') &&
        (written.ends_with(U'.') || (had_stop && !follows_sentence(rest))))
      ++at;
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
