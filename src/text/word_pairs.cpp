#include "text/word_pairs.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>

namespace pinna::text {
namespace {

using Keys = std::span<const std::u32string>;
using Pairs = std::span<std::optional<std::size_t>>;
using Place = std::pair<std::size_t, std::size_t>;

// The score for pairing two words. Words that share a prefix or suffix are likely substitutions.
float word_similarity(const std::u32string& a, const std::u32string& b) {
  if (a == b) return 3;
  const auto common =
      (std::ranges::mismatch(a, b).in1 - a.begin()) +
      (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
  return -1 + (2 * static_cast<float>(common) / static_cast<float>(std::max(a.size(), b.size())));
}

// Gotoh's alignment with affine gap costs: a gap costs much more to open than to extend.
void align_affine(Keys written, Keys hypothesis, std::size_t hypothesis_offset, Pairs pairs) {
  enum Step : std::uint8_t { both, skips_written, skips_hypothesis };
  using Scores = std::array<float, 3>;
  constexpr float kGapOpen = 2.5;
  constexpr float kGapExtend = 0.3;
  constexpr Scores kNever{-1e9, -1e9, -1e9};
  const std::size_t width = hypothesis.size() + 1;
  std::vector<std::array<std::uint8_t, 3>> before((written.size() + 1) * width);
  std::vector<Scores> above(width, kNever);
  std::vector<Scores> row(width);
  for (std::size_t i = 0; i <= written.size(); ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      const auto come_from = [&](Scores from, Step step, float gain) {
        for (std::size_t last = 0; last < 3; ++last)
          from[last] -= step != both && step != last ? kGapOpen : 0;
        const auto* best = std::ranges::max_element(from);
        before[(i * width) + j][step] = best - from.begin();
        row[j][step] = *best + gain;
      };
      row[j] = kNever;
      if (i == 0 && j == 0) row[j][both] = 0;
      if (i > 0 && j > 0)
        come_from(above[j - 1], both, word_similarity(written[i - 1], hypothesis[j - 1]));
      if (i > 0) come_from(above[j], skips_written, -kGapExtend);
      if (j > 0) come_from(row[j - 1], skips_hypothesis, -kGapExtend);
    }
    above.swap(row);
  }
  std::size_t step = std::ranges::max_element(above.back()) - above.back().begin();
  for (std::size_t i = written.size(), j = hypothesis.size(); i > 0 && j > 0;) {
    const std::size_t next = before[(i * width) + j][step];
    i -= step != skips_hypothesis ? 1 : 0;
    j -= step != skips_written ? 1 : 0;
    if (step == both) pairs[i] = hypothesis_offset + j;
    step = next;
  }
}

// Finds an anchor at which to split a large alignment. Of the trigrams that occur exactly once on
// each side, takes the middle one of the longest chain that is in order on both sides.
Place find_anchor(Keys written, Keys hypothesis) {
  std::map<std::u32string, std::array<std::vector<std::size_t>, 2>> phrases;
  for (std::size_t side = 0; const Keys words : {written, hypothesis}) {
    for (std::size_t i = 1; i + 1 < words.size(); ++i)
      phrases[words[i - 1] + U' ' + words[i] + U' ' + words[i + 1]][side].push_back(i);
    ++side;
  }
  std::vector<Place> shared;
  for (const auto& [phrase, at] : phrases) {
    if (at[0].size() == 1 && at[1].size() == 1) shared.emplace_back(at[0][0], at[1][0]);
  }
  if (shared.empty()) return {written.size() / 2, hypothesis.size() / 2};
  std::ranges::sort(shared);
  std::vector<std::size_t> ends;  // The last element of the best chain of each length.
  std::vector<std::size_t> before(shared.size());
  for (std::size_t i = 0; i < shared.size(); ++i) {
    const auto place = std::ranges::lower_bound(
        ends, shared[i].second, {}, [&](std::size_t end) { return shared[end].second; });
    if (place != ends.begin()) before[i] = *(place - 1);
    (place == ends.end() ? ends.emplace_back() : *place) = i;
  }
  std::size_t middle = ends.back();
  for (std::size_t i = 0; i < ends.size() / 2; ++i) middle = before[middle];
  return shared[middle];
}

void align_recursively(Keys written, Keys hypothesis, std::size_t hypothesis_offset, Pairs pairs) {
  constexpr std::size_t kMaxCells = 1U << 20U;
  if (written.size() * hypothesis.size() <= kMaxCells)
    return align_affine(written, hypothesis, hypothesis_offset, pairs);
  const auto [i, j] = find_anchor(written, hypothesis);
  align_recursively(written.first(i), hypothesis.first(j), hypothesis_offset, pairs.first(i));
  align_recursively(written.subspan(i), hypothesis.subspan(j), hypothesis_offset + j,
                    pairs.subspan(i));
}

// Unpairs runs of dissimilar words. Where the two sides have different passages, their words were
// paired only for lack of anything better. A short word that matches by chance does not end a run.
void unpair_passages(Keys written, Keys hypothesis, Pairs pairs) {
  const auto fits = [&](std::size_t i) {
    const auto pair = i < pairs.size() ? pairs[i] : std::nullopt;
    return pair && word_similarity(written[i], hypothesis[*pair]) >= 0;
  };
  for (std::size_t i = 0, first = 0, misfits = 0; i <= written.size(); ++i) {
    if (i < written.size() && !(fits(i) && (written[i].size() > 4 || fits(i - 1) || fits(i + 1)))) {
      misfits += fits(i) ? 0 : 1;
      continue;
    }
    if (misfits >= kMinPassageWords) std::ranges::fill(pairs.first(i).subspan(first), std::nullopt);
    first = i + 1;
    misfits = 0;
  }
}

}  // namespace

std::vector<std::optional<std::size_t>> pair_words(Keys written, Keys hypothesis) {
  std::vector<std::optional<std::size_t>> pairs(written.size());
  align_recursively(written, hypothesis, 0, pairs);
  unpair_passages(written, hypothesis, pairs);
  return pairs;
}

}  // namespace pinna::text
