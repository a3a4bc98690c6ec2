#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinna::scoring {

using Words = std::vector<std::string>;

/// Splits case-folded English text into words, each normalised to one canonical spelling.
Words english_words(std::string_view folded);

/// Writes numbers as digits, and sums of money as "5 dollars 20 cents".
Words with_numerals(const Words& words);

}  // namespace pinna::scoring
