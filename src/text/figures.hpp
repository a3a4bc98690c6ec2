// Inverse text normalisation for English: writes spoken numbers as digits.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace pinna::text {

/// Replaces the words in [`first`, `end`) with `text`, which contains no space.
struct Rewrite {
  std::size_t first = 0;
  std::size_t end = 0;
  std::string text;
};

/// Finds spoken numbers, dates, times and sums of money in punctuated words, and returns their
/// rewrites in order. Anything ambiguous is left as it was spoken.
std::vector<Rewrite> find_figures(std::span<const std::string> words);

}  // namespace pinna::text
