#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace pinna::text {

/// How many words two short texts have in common, in the same order.
inline std::size_t count_shared_words(std::span<const std::string> a,
                                      std::span<const std::string> b) {
  std::vector<std::size_t> counts(b.size() + 1);
  for (const std::string& word : a) {
    for (std::size_t i = 0, diagonal = 0; i < b.size(); ++i) {
      const std::size_t count = word == b[i] ? diagonal + 1 : std::max(counts[i], counts[i + 1]);
      diagonal = std::exchange(counts[i + 1], count);
    }
  }
  return counts.back();
}

}  // namespace pinna::text
