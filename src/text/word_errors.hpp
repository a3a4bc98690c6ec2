#pragma once

#include <cstddef>
#include <string_view>

namespace pinna::text {

struct WordErrors {
  std::size_t errors = 0;  ///< The fewest words to change, add or remove.
  std::size_t words = 0;   ///< Of the reference.
};

/// Without regard to case or punctuation. In a script without spaces each character is a word.
WordErrors count_word_errors(std::string_view reference, std::string_view heard);

}  // namespace pinna::text
