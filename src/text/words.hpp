#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinna::text {

struct SpelledWord {
  std::string text;
  /// The pieces that spell it, but for punctuation around it. Two words may share one.
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Splits the text that `pieces` of UTF-8 make at its spaces. Where a script has none, a word ends
/// with a piece, but never within a character or a run of katakana, or before a mark that belongs
/// to it.
std::vector<SpelledWord> split_words(std::span<const std::string> pieces);

/// For comparing words: with no letter case, and no punctuation.
std::u32string letters_of(std::string_view word);

/// Whether a token that is spelled so begins a word, after any other.
bool starts_word(std::string_view spelling);

/// What goes between two texts: a space, unless one is empty or both are written without spaces.
std::string_view separator(std::string_view before, std::string_view after);

}  // namespace pinna::text
