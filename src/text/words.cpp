#include "text/words.hpp"

#include <algorithm>

#include "text/unicode.hpp"

namespace pinna::text {
namespace {

bool is_katakana(char32_t character) {
  return character >= U'\u30A1' && character <= U'\u30FA';
}

// Whether the character attaches to the one before it: small kana, long-vowel and repetition marks,
// vowels that follow a Thai consonant, combining marks and non-opening punctuation.
bool attaches_to_previous(char32_t character) {
  constexpr std::u32string_view kMarks = U"ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮー々ゝゞะาำๆ";
  return kMarks.find(character) != std::u32string_view::npos ||
         !(is_word_character(character) || opens_phrase(character)) || is_mark(character);
}

bool may_split_between(char32_t before, char32_t after) {
  constexpr std::u32string_view kLeadingVowels = U"เแโใไເແໂໃໄ";
  if (!is_unspaced(before) && !is_unspaced(after)) return false;
  if ((is_katakana(before) || before == U'ー') && is_katakana(after)) return false;
  return !attaches_to_previous(after) && !opens_phrase(before) &&
         kLeadingVowels.find(before) == std::u32string_view::npos;
}

}  // namespace

std::vector<SpelledWord> split_words(std::span<const std::string> pieces) {
  std::string bytes;
  std::vector<std::size_t> owners;  // The index of each byte's piece.
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    bytes += pieces[piece];
    owners.resize(bytes.size(), piece);
  }
  std::vector<SpelledWord> words;
  char32_t before = U' ';
  bool has_letter = false;
  for (std::size_t at = 0; at < bytes.size();) {
    const auto [character, length] = first_character(std::string_view(bytes).substr(at));
    if (!is_space(character)) {
      if (is_space(before) ||
          (owners[at] != owners[at - 1] && may_split_between(before, character))) {
        words.emplace_back();
        has_letter = false;
      }
      SpelledWord& word = words.back();
      const bool is_letter = is_word_character(character);
      if (word.text.empty() || (is_letter && !has_letter)) word.first = owners[at];
      if (is_letter || !has_letter) word.end = owners[at + length - 1] + 1;
      has_letter |= is_letter;
      word.text += encode_utf8({&character, 1});
    }
    before = character;
    at += length;
  }
  return words;
}

std::u32string letters_of(std::string_view word) {
  std::u32string letters = decode_utf8(case_folded(word));
  std::erase_if(letters, [](char32_t character) { return !is_word_character(character); });
  return letters;
}

bool starts_word(std::string_view spelling) {
  if (spelling.empty()) return false;
  const char32_t first = first_character(spelling).value;
  return first == U' ' || (is_unspaced(first) && is_letter(first));
}

std::string_view separator(std::string_view before, std::string_view after) {
  if (before.empty() || after.empty()) return "";
  constexpr std::size_t kLongestCharacter = 4;
  const char32_t last =
      decode_utf8(before.substr(before.size() - std::min(before.size(), kLongestCharacter))).back();
  return is_unspaced(last) && is_unspaced(first_character(after).value) ? "" : " ";
}

}  // namespace pinna::text
