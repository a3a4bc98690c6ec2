#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace pinna::text {

/// The length of the longest common subsequence of two word lists. Quadratic, so for short texts.
template <class Word, class Same = std::equal_to<>>
std::size_t count_shared_words(const std::vector<Word>& a, const std::vector<Word>& b,
                               Same is_same = {}) {
  std::vector<std::size_t> counts(b.size() + 1);
  for (const Word& word : a) {
    for (std::size_t i = 0, diagonal = 0; i < b.size(); ++i) {
      const std::size_t count =
          is_same(word, b[i]) ? diagonal + 1 : std::max(counts[i], counts[i + 1]);
      diagonal = std::exchange(counts[i + 1], count);
    }
  }
  return counts.back();
}

}  // namespace pinna::text
