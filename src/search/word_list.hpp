#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace pinna::search {

/// A sorted list of words that is searched byte by byte, like a trie but with no extra memory.
class WordList {
 public:
  /// The words that start with the same `depth` bytes.
  struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t depth = 0;

    [[nodiscard]] bool empty() const { return begin == end; }
  };

  WordList() = default;
  explicit WordList(std::vector<std::string> sorted) : words_(std::move(sorted)) {}

  [[nodiscard]] Range all() const { return {0, static_cast<std::uint32_t>(words_.size())}; }
  [[nodiscard]] Range followed_by(Range range, char byte) const {
    return narrowed(range, static_cast<unsigned char>(byte));
  }
  /// The words in `range` that end at its depth.
  [[nodiscard]] Range complete(Range range) const { return narrowed(range, -1); }

 private:
  [[nodiscard]] Range narrowed(Range range, int next) const {
    const auto found = std::ranges::equal_range(
        words_.begin() + range.begin, words_.begin() + range.end, next, {},
        [&](const std::string& word) {
          return range.depth < word.size() ? static_cast<unsigned char>(word[range.depth]) : -1;
        });
    return {static_cast<std::uint32_t>(found.begin() - words_.begin()),
            static_cast<std::uint32_t>(found.end() - words_.begin()), range.depth + 1};
  }

  std::vector<std::string> words_;
};

}  // namespace pinna::search
