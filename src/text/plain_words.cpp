#include "text/plain_words.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "text/unicode.hpp"

namespace pinna::text {

std::string fold_words(std::string_view bytes) {
  std::string folded;
  while (!bytes.empty()) {
    const auto [character, length] = first_character(bytes);
    if ((character == U'\uFFFD' && length == 1) || character == U'-') {
      folded += bytes.front();
    } else if (character == U'\'' || character == U'\u2019') {
      folded += '\'';
    } else if (!is_word_character(character)) {
      folded += ' ';
    } else {
      const char* gap = is_unspaced(character) ? " " : "";
      folded.append(gap).append(lower_case(bytes.substr(0, length))).append(gap);
    }
    bytes.remove_prefix(length);
  }
  return folded;
}

std::vector<std::string> plain_words(std::string_view text) {
  std::istringstream folded(fold_words(text));
  return {std::istream_iterator<std::string>(folded), {}};
}

std::string sentence_case(std::string_view text) {
  std::string cased = lower_case(text);
  if (cased.empty()) return cased;
  for (std::size_t at = 0; (at = cased.find(" i", at)) != std::string::npos; at += 2) {
    if (at + 2 == cased.size() || cased[at + 2] == ' ' || cased[at + 2] == '\'') {
      cased[at + 1] = 'I';
    }
  }
  const std::size_t first = first_character(cased).bytes;
  return title_case(cased.substr(0, first)) + cased.substr(first);
}

bool has_both_cases(std::string_view text) {
  const auto is_small = [](char32_t character) {
    const std::string one = encode_utf8({&character, 1});
    return lower_case(one) == one && title_case(one) != one;
  };
  return lower_case(text) != text && std::ranges::any_of(decode_utf8(text), is_small);
}

}  // namespace pinna::text
