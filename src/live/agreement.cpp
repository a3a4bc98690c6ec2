#include "live/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "text/words.hpp"

namespace pinna::live {
namespace {

std::u32string letters_of(const Word& word) {
  return text::letters_of(word.text);
}

}  // namespace

// The last letters that are settled are sought in the run, by edit distance with a free start. The
// times tell apart the places of a phrase that was said twice.
std::size_t count_settled(std::span<const Word> settled, std::span<const Word> run, double start) {
  constexpr std::size_t kLetters = 24;
  constexpr double kEditsPerSecond = 4;
  if (settled.empty()) return 0;
  std::u32string tail;
  for (auto word = settled.rbegin();
       word != settled.rend() && word->end >= start && tail.size() < kLetters; ++word)
    tail.insert(0, letters_of(*word));
  if (settled.back().end < start) return 0;

  std::vector<double> edits(tail.size() + 1);  // For each prefix of the tail.
  std::iota(edits.begin(), edits.end(), 0.0);
  const auto cost_at = [&](double time) {
    return edits.back() + (kEditsPerSecond * std::abs(time - settled.back().end));
  };
  // The run may lack those words altogether.
  const auto cost_before = [&](std::size_t i, double after) {
    const double next = i < run.size() ? run[i].start : HUGE_VAL;
    return cost_at(std::clamp(settled.back().end, after, std::max(after, next)));
  };
  std::size_t best = 0;
  double least = cost_before(0, start);
  for (std::size_t i = 0; i < run.size(); ++i) {
    for (const char32_t letter : letters_of(run[i])) {
      double diagonal = 0;
      for (std::size_t k = 1; k < edits.size(); ++k) {
        const double replaced = diagonal + (tail[k - 1] == letter ? 0 : 1);
        diagonal = edits[k];
        edits[k] = std::min({replaced, edits[k] + 1, edits[k - 1] + 1});
      }
    }
    if (const double cost = cost_before(i + 1, run[i].end); cost < least)
      std::tie(best, least) = std::pair(i + 1, cost);
  }
  return best;
}

std::size_t count_agreed(std::span<const Word> before, std::span<const Word> now) {
  return std::ranges::mismatch(before, now, {}, letters_of, letters_of).in2 - now.begin();
}

}  // namespace pinna::live
