#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace pinna::text {

struct Character {
  char32_t value;
  std::size_t bytes;
};

/// A byte that is not part of a valid character becomes U+FFFD.
Character first_character(std::string_view bytes);
std::u32string decode_utf8(std::string_view bytes);
std::string encode_utf8(std::u32string_view characters);

inline std::string valid_utf8(std::string_view bytes) {
  return encode_utf8(decode_utf8(bytes));
}

/// Valid UTF-8 with no null character.
inline bool is_text(std::string_view bytes) {
  return valid_utf8(bytes) == bytes && bytes.find('\0') == std::string_view::npos;
}

std::string lower_case(std::string_view text);
/// Capitalises the first letter of each word, and lower-cases the rest.
std::string title_case(std::string_view text);
/// Normalises to NFC, the form that models output.
std::string composed(std::string_view text);
/// Applies NFKC and case folding, for comparing texts.
std::string case_folded(std::string_view text);
std::string trim_spaces(std::string_view text);
/// Replaces each tab, line break or other control character with a space.
std::string on_one_line(std::string_view text);

/// The width in columns of a fixed-width font. An East Asian character takes two.
int display_width(std::string_view text);

/// Whether `text` has more right-to-left letters than left-to-right ones.
bool is_mostly_right_to_left(std::string_view text);

bool is_letter(char32_t character);
bool is_number(char32_t character);
bool is_mark(char32_t character);
/// Control characters count as spaces.
bool is_space(char32_t character);
/// An opening bracket or quotation mark.
bool opens_phrase(char32_t character);
/// Whether the character's script is written without spaces between words.
bool is_unspaced(char32_t character);

inline bool is_word_character(char32_t character) {
  return is_letter(character) || is_number(character) || is_mark(character);
}

}  // namespace pinna::text
