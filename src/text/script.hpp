#pragma once

#include <string_view>

#include "text/unicode.hpp"

namespace pinna::text {

/// The European alphabets. A letter of any other script counts as Latin.
enum class Script { none, latin, greek, cyrillic };

inline Script script_of(char32_t character) {
  if (!is_letter(character)) return Script::none;
  if (character >= U'\u0370' && character <= U'\u03FF') return Script::greek;
  return character >= U'\u0400' && character <= U'\u052F' ? Script::cyrillic : Script::latin;
}

/// The script of the first letter in `text`.
inline Script script_of(std::string_view text) {
  for (const char32_t character : decode_utf8(text)) {
    if (is_letter(character)) return script_of(character);
  }
  return Script::none;
}

}  // namespace pinna::text
