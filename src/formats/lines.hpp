// Line breaking for subtitles.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/timed_words.hpp"

namespace pinna::formats {

/// The cost of a line or cue break between two words: from 0 after a sentence or in a long pause,
/// to 1 or more in the middle of a phrase.
double break_cost(const TimedWord& before, const TimedWord& after);

/// Merges words that must stay on one line, such as "vraiment ?" and "2 000".
std::vector<TimedWord> merge_unbreakable_words(std::vector<TimedWord> words);

/// Counts the minimum number of lines needed, as words are added one by one.
class LineCounter {
 public:
  explicit LineCounter(int width) : width_(width) {}

  int add(const TimedWord& word);

 private:
  int width_;
  int lines_ = 0;
  int used_ = 0;
};

/// Wraps words into the fewest lines, trading even line lengths against good break points.
std::vector<std::string> break_lines(std::span<const TimedWord> words, int width);

}  // namespace pinna::formats
