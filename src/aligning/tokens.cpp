#include "aligning/tokens.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "pinna/error.hpp"
#include "text/chinese.hpp"
#include "text/punctuation.hpp"
#include "text/spoken_numbers.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::aligning {
namespace {

bool is_digit(char32_t character) {
  return character >= U'0' && character <= U'9';
}

// A model may write Chinese in the other script than the text has.
std::u32string simplified(std::u32string key) {
  if (key.size() != 1 || key.front() < U'\u3400' || key.front() > U'\u9FFF') return key;
  thread_local std::unordered_map<char32_t, std::u32string> known;
  const auto [entry, is_new] = known.try_emplace(key.front(), key);
  try {
    if (is_new)
      entry->second = text::decode_utf8(
          text::in_script(text::encode_utf8(key), text::ChineseScript::simplified));
  } catch (const Error&) {  // A build without ICU compares the characters as they are.
    return key;
  }
  return entry->second;
}

// Long texts are mostly ASCII, which needs no Unicode tables.
std::u32string key_of(std::string_view token) {
  std::u32string key;
  for (const unsigned char byte : token) {
    if (byte >= 0x80) return simplified(text::letters_of(token));
    const char32_t lower = byte | 0x20U;
    if (is_digit(byte) || (lower >= U'a' && lower <= U'z')) key += lower;
  }
  return key;
}

// The digits of a number below a hundred that is written as one word or character, if it is one.
std::u32string_view digits_of(const std::u32string& key) {
  static const auto* const numbers = [] {
    auto* all = new std::unordered_map<std::u32string, std::u32string>;
    for (const std::string word :
         {"zero",     "one",     "two",     "three",     "four",     "five",     "six",
          "seven",    "eight",   "nine",    "ten",       "eleven",   "twelve",   "thirteen",
          "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
          "thirty",   "forty",   "fifty",   "sixty",     "seventy",  "eighty",   "ninety"}) {
      if (const auto number = text::read_number({&word, 1}))
        all->emplace(text::decode_utf8(word), text::decode_utf8(std::to_string(number->value)));
    }
    for (char32_t digit = U'0';
         const char32_t numeral : std::u32string_view(U"零一二三四五六七八九"))
      all->emplace(std::u32string(1, numeral), std::u32string(1, digit++));
    return all;
  }();
  const auto found = numbers->find(key);
  return found == numbers->end() ? std::u32string_view() : found->second;
}

// The length of the first token of `word`, which has no spaces.
std::size_t token_bytes(std::string_view word) {
  constexpr std::u32string_view kJoiners = U"-/–—";
  char32_t before = 0;
  bool has_letter = false;
  bool has_digit = false;
  for (std::size_t at = 0; at < word.size();) {
    const auto [character, bytes] = text::first_character(word.substr(at));
    const bool is_letter = text::is_word_character(character);
    const bool is_apart =
        (bytes > 1 && text::is_unspaced(character)) || (before > 0x7F && text::is_unspaced(before));
    const bool is_next_part =
        has_letter && is_letter &&
        (has_digit || is_digit(character) || kJoiners.find(before) != std::u32string_view::npos);
    if (at > 0 && (is_apart || is_next_part)) return at;
    has_letter |= is_letter;
    has_digit |= is_digit(character);
    before = character;
    at += bytes;
  }
  return word.size();
}

// The offsets at which words end in a run of characters without spaces.
std::vector<std::size_t> word_ends(std::string_view run) {
  std::vector<std::string> characters;
  for (std::string_view rest = run; !rest.empty(); rest.remove_prefix(characters.back().size()))
    characters.emplace_back(rest.substr(0, text::first_character(rest).bytes));
  std::vector<std::size_t> ends;
  for (std::size_t end = 0; const auto& word : text::split_words(characters))
    ends.push_back(end += word.text.size());
  return ends;
}

void add_token(Tokens& tokens, Token token) {
  constexpr float kDigitLetters = 5;
  constexpr float kSyllableLetters = 3;
  std::u32string key = key_of(token.text);
  if (key.empty()) {
    key = text::decode_utf8(token.text);
  } else if (is_digit(key.front())) {
    token.weight = kDigitLetters;
  } else {
    constexpr char32_t kFirstSyllable = 0x2E80;
    const auto letters = static_cast<float>(key.size());
    token.weight = key.front() >= kFirstSyllable ? kSyllableLetters * letters : letters + 1;
  }
  const std::u32string_view digits = digits_of(key);
  if (digits.empty()) {
    tokens.list.push_back(token);
    tokens.keys.push_back(std::move(key));
    return;
  }
  token.weight /= static_cast<float>(digits.size());
  for (const char32_t digit : digits) {
    tokens.list.push_back(token);
    tokens.keys.emplace_back(1, digit);
    token = {token.text.substr(token.text.size()), token.source, token.weight};
  }
}

std::size_t bytes_until(std::string_view text, bool is_space) {
  std::size_t at = 0;
  while (at < text.size()) {
    const auto [character, bytes] = text::first_character(text.substr(at));
    if (text::is_space(character) == is_space) break;
    at += bytes;
  }
  return at;
}

bool is_lower_case(std::string_view word) {
  const std::string_view first = word.substr(0, text::first_character(word).bytes);
  return text::title_case(first) != first;
}

// Marks the word after each sentence's end. A closing mark that stands
// alone stays with its sentence, and in a text with capitals no sentence starts without one.
void mark_sentences(Tokens& tokens) {
  bool has_ended = false;
  bool has_capitals = false;
  for (std::size_t i = 0, word = 0; i < tokens.size(); ++i) {
    Token& token = tokens.list[i];
    if (!token.starts_word) continue;
    if (i > word && text::closing_of(tokens.text(word, i)) == text::Closing::sentence)
      has_ended = true;
    word = i;
    const char32_t character = text::first_character(token.text).value;
    const bool opens = text::opens_phrase(character) || character == U'-' || character == U'—';
    if (token.weight == 0 && !opens) continue;
    if (has_ended && !(has_capitals && is_lower_case(token.text))) token.starts_sentence = true;
    if (!has_capitals) has_capitals = text::lower_case(token.text) != token.text;
    has_ended = false;
  }
}

}  // namespace

void Tokens::add(std::string_view text, std::size_t source, bool starts_sentence) {
  const std::size_t first = size();
  for (text.remove_prefix(bytes_until(text, false)); !text.empty();
       text.remove_prefix(bytes_until(text, false))) {
    const std::string_view run = text.substr(0, bytes_until(text, true));
    std::vector<std::size_t> ends;
    for (std::size_t at = 0; at < run.size();) {
      const std::string_view token = run.substr(at, token_bytes(run.substr(at)));
      if (at > 0 && ends.empty()) ends = word_ends(run);
      add_token(*this, {token, source, 0, at == 0 || std::ranges::binary_search(ends, at)});
      at += token.size();
    }
    text.remove_prefix(run.size());
  }
  if (first < size()) list[first].starts_sentence = starts_sentence || first == 0;
}

std::string Tokens::text(std::size_t first, std::size_t end) const {
  std::string whole;
  while (first < end) {
    std::size_t last = first;
    while (last + 1 < end && list[last + 1].source == list[first].source) ++last;
    const std::string_view part(list[first].text.begin(), list[last].text.end());
    (whole += text::separator(whole, part)) += part;
    first = last + 1;
  }
  return whole;
}

Tokens Tokens::spoken() const {
  Tokens said;
  bool has_started = false;
  for (std::size_t i = 0; i < size(); ++i) {
    has_started |= list[i].starts_sentence;
    if (list[i].weight == 0) continue;
    said.list.push_back(list[i]);
    said.list.back().starts_sentence = std::exchange(has_started, false);
    said.keys.push_back(keys[i]);
  }
  return said;
}

std::string opening_of(const Tokens& tokens) {
  constexpr std::size_t kTokens = 6;
  constexpr std::size_t kCharacters = 60;
  const std::u32string start = text::decode_utf8(tokens.text(0, std::min(tokens.size(), kTokens)));
  return text::encode_utf8(start.substr(0, kCharacters));
}

Tokens tokens_of(const Script& script) {
  Tokens tokens;
  for (std::size_t i = 0; i < script.size(); ++i) {
    const Line& line = script[i];
    const bool is_turn =
        i > 0 && (line.speaker != script[i - 1].speaker || line.channel != script[i - 1].channel);
    tokens.add(line.text, i, line.before >= Break::line || is_turn);
  }
  mark_sentences(tokens);
  return tokens;
}

}  // namespace pinna::aligning
