#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinna::scoring {

using Words = std::vector<std::string>;

/// The words of case-folded English, each in its one spelling.
Words english_words(std::string_view folded);

/// Writes numbers as digits, and sums of money as "5 dollars 20 cents".
Words with_numerals(const Words& words);

}  // namespace pinna::scoring
