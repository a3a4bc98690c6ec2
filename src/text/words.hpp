#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinna::text {

struct SpelledWord {
  std::string text;
  /// The range of pieces that spell the word, excluding any punctuation around it. Two words may
  /// share a piece.
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Joins `pieces` of UTF-8 and splits the text into words at spaces. In a script without spaces,
/// words end at piece boundaries, but never inside a character or a run of katakana, or before a
/// mark that attaches to the preceding character.
std::vector<SpelledWord> split_words(std::span<const std::string> pieces);

/// The word, case-folded and without punctuation, for comparisons.
std::u32string letters_of(std::string_view word);

/// Whether a token with this spelling starts a new word, whatever token precedes it.
bool starts_word(std::string_view spelling);

/// The separator for joining two texts: a space, unless either is empty or the characters on both
/// sides of the join are in a script without spaces.
std::string_view separator(std::string_view before, std::string_view after);

}  // namespace pinna::text
