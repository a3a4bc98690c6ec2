#include "text/word_pairs.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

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

// The hash of each phrase of `reach` words on either side of a word, and that word's index, sorted.
std::vector<Place> phrases_of(Keys words, std::size_t reach) {
  constexpr std::size_t kMixer = 0x9E3779B97F4A7C15;
  std::vector<std::size_t> hashes(words.size());
  std::ranges::transform(words, hashes.begin(), std::hash<std::u32string>());
  std::vector<Place> phrases;
  for (std::size_t i = reach; i + reach < words.size(); ++i) {
    std::size_t hash = 0;
    for (std::size_t k = i - reach; k <= i + reach; ++k) hash = (hash * kMixer) + hashes[k];
    phrases.emplace_back(hash, i);
  }
  std::ranges::sort(phrases);
  return phrases;
}

// Pairs the occurrences of each phrase in turn. Those that both sides have equally often are the
// safer guess, so the others are used only for lack of them, and if `must_find` is set.
std::vector<Place> shared_phrases(Keys written, Keys hypothesis, std::size_t reach,
                                  bool must_find) {
  const std::vector<Place> left = phrases_of(written, reach);
  const std::vector<Place> right = phrases_of(hypothesis, reach);
  std::vector<Place> even;
  std::vector<Place> uneven;
  for (auto a = left.begin(), b = right.begin(); a != left.end();) {
    const auto is_later = [hash = a->first](const Place& each) { return each.first > hash; };
    while (b != right.end() && b->first < a->first) ++b;
    const auto a_end = std::find_if(a, left.end(), is_later);
    const auto b_end = std::find_if(b, right.end(), is_later);
    std::vector<Place>& shared = a_end - a == b_end - b ? even : uneven;
    for (; a != a_end && b != b_end; ++a, ++b) shared.emplace_back(a->second, b->second);
    a = a_end;
    b = b_end;
  }
  return even.empty() && must_find ? uneven : even;
}

// The longest chain of places that is in order on both sides.
std::vector<Place> longest_chain(std::vector<Place> places) {
  std::ranges::sort(places);
  std::vector<std::size_t> ends;  // The last element of the best chain of each length.
  std::vector<std::size_t> before(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto place = std::ranges::lower_bound(
        ends, places[i].second, {}, [&](std::size_t end) { return places[end].second; });
    if (place != ends.begin()) before[i] = *(place - 1);
    (place == ends.end() ? ends.emplace_back() : *place) = i;
  }
  std::vector<Place> chain(ends.size());
  for (std::size_t i = chain.size(), last = ends.empty() ? 0 : ends.back(); i > 0; --i) {
    chain[i - 1] = places[last];
    last = before[last];
  }
  return chain;
}

// Divides the work at words that surely belong together, so that its cost is nearly linear.
void align_recursively(Keys written, Keys hypothesis, std::size_t hypothesis_offset, Pairs pairs) {
  constexpr std::size_t kFewCells = 1U << 10U;
  constexpr std::size_t kMaxCells = 1U << 20U;
  const std::size_t cells = written.size() * hypothesis.size();
  if (cells == 0) return;
  if (cells <= kFewCells) return align_affine(written, hypothesis, hypothesis_offset, pairs);
  // Seven equal words in a row are no accident.
  std::vector<Place> cuts = longest_chain(shared_phrases(written, hypothesis, 3, false));
  const bool is_sure = !cuts.empty();
  if (!is_sure) {
    if (cells <= kMaxCells) return align_affine(written, hypothesis, hypothesis_offset, pairs);
    const std::vector<Place> chain = longest_chain(shared_phrases(written, hypothesis, 1, true));
    cuts = {chain.empty() ? Place(written.size() / 2, hypothesis.size() / 2)
                          : chain[chain.size() / 2]};
  }
  cuts.emplace_back(written.size(), hypothesis.size());
  for (Place from; const auto& [i, j] : cuts) {
    align_recursively(written.first(i).subspan(from.first),
                      hypothesis.first(j).subspan(from.second), hypothesis_offset + from.second,
                      pairs.first(i).subspan(from.first));
    const bool pins = is_sure && i < written.size();
    if (pins) pairs[i] = hypothesis_offset + j;
    from = pins ? Place(i + 1, j + 1) : Place(i, j);
  }
}

// Unpairs runs of dissimilar words. Where the two sides have different passages, their words were
// paired only for lack of anything better. A short word that matches by chance does not end a run.
void unpair_passages(Keys written, Keys hypothesis, Pairs pairs) {
  const auto fits = [&](std::size_t i) {
    const auto pair = i < pairs.size() ? pairs[i] : std::nullopt;
    return pair && are_alike(written[i], hypothesis[*pair]);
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

bool are_alike(const std::u32string& a, const std::u32string& b) {
  return word_similarity(a, b) >= 0;
}

std::vector<std::optional<std::size_t>> pair_words(Keys written, Keys hypothesis) {
  std::vector<std::optional<std::size_t>> pairs(written.size());
  align_recursively(written, hypothesis, 0, pairs);
  unpair_passages(written, hypothesis, pairs);
  return pairs;
}

}  // namespace pinna::text
