#pragma once

#include <gmock/gmock.h>

#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::test {

inline std::vector<Word> words_in(const Transcript& transcript) {
  std::vector<Word> words;
  for (const Segment& segment : transcript.segments) {
    words.insert(words.end(), segment.words.begin(), segment.words.end());
  }
  return words;
}

/// With the same times. A random model repeats one token, so its alignment has near ties, and
/// rounding may move the boundary between two words in a hundred.
inline void expect_same_words(const std::vector<Word>& actual, const std::vector<Word>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  std::size_t moved = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    EXPECT_EQ(actual[i].text, expected[i].text) << i;
    if (actual[i].start != expected[i].start || actual[i].end != expected[i].end) ++moved;
  }
  EXPECT_LE(moved, actual.size() / 50);
}

}  // namespace pinna::test
