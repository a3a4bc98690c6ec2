#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace pinna::text {

/// English words in lower case, with no hyphens or punctuation.
using Spoken = std::span<const std::string>;

struct SpokenNumber {
  std::int64_t value = 0;
  std::size_t length = 0;  ///< The number of words.
  bool is_ordinal = false;
};

// Each of these reads the longest match at the start of `words`.

/// Such as "two hundred and five" or "twenty first".
std::optional<SpokenNumber> read_number(Spoken words);
/// The second half of a year or a time: from "oh one" to "ninety nine".
std::optional<SpokenNumber> read_two_digits(Spoken words);
/// Single digits, with "oh" for zero.
std::string read_digits(Spoken words);

/// The value of "thousand", "million" and so on. It is 0 for any other word.
std::int64_t scale_of(std::string_view word);
/// 20 for "twenties", up to 90 for "nineties". It is 0 for any other word.
std::int64_t decade_of(std::string_view word);
/// "st" for 21, and "th" for 11.
const char* ordinal_suffix(std::int64_t value);

}  // namespace pinna::text
