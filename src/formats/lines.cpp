#include "formats/lines.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "text/punctuation.hpp"
#include "text/unicode.hpp"

namespace pinna::formats {
namespace {

// A pause of this many milliseconds is as good a break point as the end of a sentence.
constexpr double kClearPause = 800;

double punctuation_cost(std::string_view word) {
  const text::Closing closing = text::closing_of(word);
  if (closing == text::Closing::sentence) return 0;
  if (closing == text::Closing::clause) return 0.35;
  // The shortest words are mostly articles and prepositions, which belong with what follows.
  const std::u32string characters = text::decode_utf8(word);
  return closing == text::Closing::none && !characters.empty() && characters.size() <= 3 &&
                 !text::is_unspaced(characters.back())
             ? 1.3
             : 1;
}

int width_after(int used, const TimedWord& word) {
  return used + (word.after_space ? 1 : 0) + word.width;
}

// French puts spaces before punctuation and inside quotes, and many languages group digits with
// spaces. A break must not fall on such a space.
bool belong_together(std::string_view before, std::string_view after) {
  constexpr std::size_t kMaxUnitBytes = 100;
  constexpr std::string_view kDigits = "0123456789";
  const std::u32string marks = text::decode_utf8(after);
  const auto digits_at_start = std::min(after.find_first_not_of(kDigits), after.size());
  const std::size_t digits_at_end = before.size() - (before.find_last_not_of(kDigits) + 1);
  return before.size() < kMaxUnitBytes &&
         (before.ends_with("«") || before.ends_with("‹") ||
          marks.find_first_not_of(U"?!:;»›.,…%€$£") == std::u32string::npos ||
          (digits_at_start == 3 && digits_at_end >= 1 && digits_at_end <= 3));
}

}  // namespace

double break_cost(const TimedWord& before, const TimedWord& after) {
  const double pause =
      std::clamp(static_cast<double>(after.start - before.end) / kClearPause, 0.0, 1.0);
  return punctuation_cost(before.text) * (1 - pause) * (after.starts_segment ? 0.8 : 1);
}

std::vector<TimedWord> merge_unbreakable_words(std::vector<TimedWord> words) {
  std::vector<TimedWord> units;
  for (TimedWord& word : words) {
    if (units.empty() || units.back().speaker != word.speaker ||
        !belong_together(units.back().text, word.text)) {
      units.push_back(std::move(word));
      continue;
    }
    TimedWord& unit = units.back();
    unit.width = width_after(unit.width, word);
    unit.text.append(word.after_space ? " " : "").append(word.text);
    unit.end = word.end;
  }
  return units;
}

int LineCounter::add(const TimedWord& word) {
  used_ = width_after(used_, word);
  if (lines_ == 0 || used_ > width_) {
    ++lines_;
    used_ = word.width;
  }
  return lines_;
}

std::vector<std::string> break_lines(std::span<const TimedWord> words, int width) {
  // best[i] is the line count and cost for the words from i on, and ends[i] ends their first line.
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
