#pragma once

#include <string_view>

namespace pinna::text {

enum class Closing { none, title, clause, sentence };

/// Classifies a word's trailing punctuation, ignoring closing quotes and brackets. The full stop of
/// "Mr.", "Col.", "e.g." or "J." gives `title`.
Closing closing_of(std::string_view word);

inline std::string_view last_word(std::string_view text) {
  return text.substr(text.rfind(' ') + 1);
}

}  // namespace pinna::text
