#include "formats/lines.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "text/unicode.hpp"

namespace pinna::formats {
namespace {

// In milliseconds. It is as good a place for a break as the end of a sentence.
constexpr double kClearPause = 800;

double punctuation_cost(std::string_view word) {
  constexpr std::u32string_view kClosers = U"\"')]»”’」』）";
  constexpr std::u32string_view kStops = U".!?…。！？؟।";
  constexpr std::u32string_view kCommas = U",;:—–、，；：،";
  const std::u32string characters = text::decode_utf8(word);
  const std::size_t last = characters.find_last_not_of(kClosers);
  if (last == std::u32string::npos) return 1;
  // Such as "Mr.", "Mrs." and "J.": short, with no vowel after the capital.
  const bool is_title = word.size() <= 4 && word.ends_with('.') && word[0] >= 'A' &&
                        word[0] <= 'Z' &&
                        word.find_first_of("aeiouyAEIOUY") == std::string_view::npos;
  if (kStops.find(characters[last]) != std::u32string_view::npos) return is_title ? 1 : 0;
  if (kCommas.find(characters[last]) != std::u32string_view::npos) return 0.35;
  // The shortest words are mostly articles and prepositions, which belong with what follows.
  return characters.size() <= 3 && !text::is_unspaced(characters[last]) ? 1.3 : 1;
}

int width_after(int used, const TimedWord& word) {
  return used + (word.after_space ? 1 : 0) + word.width;
}

}  // namespace

double break_cost(const TimedWord& before, const TimedWord& after) {
  // As in French: "vraiment ?"
  if (after.text.find_first_not_of("?!:;»") == std::string::npos || before.text == "«") return 4;
  const double pause =
      std::clamp(static_cast<double>(after.start - before.end) / kClearPause, 0.0, 1.0);
  return punctuation_cost(before.text) * (1 - pause) * (after.opens_segment ? 0.8 : 1);
}

int LineCount::add(const TimedWord& word) {
  used_ = width_after(used_, word);
  if (lines_ == 0 || used_ > width_) {
    ++lines_;
    used_ = word.width;
  }
  return lines_;
}

std::vector<std::string> break_lines(std::span<const TimedWord> words, int width) {
  // For the words from each one on: the lines and their cost, and where the first of them ends.
  using Cost = std::pair<int, double>;
  std::vector<Cost> best(words.size() + 1, {std::numeric_limits<int>::max(), 0});
  std::vector<std::size_t> ends(words.size());
  best.back() = {};
  for (std::size_t first = words.size(); first-- > 0;) {
    int used = words[first].width;
    for (std::size_t end = first + 1;; ++end) {
      const double fill = static_cast<double>(used) / width;
      const bool is_last = end == words.size();
      const Cost cost{best[end].first + 1,
                      best[end].second + (4 * fill * fill) +
                          (is_last ? 0 : break_cost(words[end - 1], words[end]))};
      if (cost < best[first]) std::tie(best[first], ends[first]) = std::pair(cost, end);
      if (is_last) break;
      used = width_after(used, words[end]);
      if (used > width) break;
    }
  }
  std::vector<std::string> lines;
  for (std::size_t first = 0; first < words.size(); first = ends[first]) {
    std::string& line = lines.emplace_back(words[first].text);
    for (std::size_t i = first + 1; i < ends[first]; ++i) {
      line.append(words[i].after_space ? " " : "").append(words[i].text);
    }
  }
  return lines;
}

}  // namespace pinna::formats
