#include "aligning/matching.hpp"

#include <algorithm>
#include <span>

#include "text/word_pairs.hpp"

namespace pinna::aligning {
namespace {

using Side = std::size_t Match::*;

int boundary_at(const Tokens& tokens, std::size_t index) {
  return tokens.starts_sentence(index) ? 2 : int{tokens[index].starts_word};
}

// A passage that only the side `longer` has lies just before `matches[next]`. If the tokens before
// or after it repeat its own, as where two sentences start alike, then it could as well lie earlier
// or later. Moves it to where it is most nearly whole sentences.
void slide_passage(const Tokens& longer, Side in_longer, const Tokens& shorter, Side in_shorter,
                   std::span<Match> matches, std::size_t next, Match from, std::size_t length) {
  constexpr std::ptrdiff_t kFarthest = 50;
  const auto score = [&](std::ptrdiff_t shift) {
    const std::size_t first = from.*in_longer + shift;
    return boundary_at(longer, first) + boundary_at(longer, first + length) +
           boundary_at(shorter, from.*in_shorter + shift);
  };
  std::ptrdiff_t best = 0;
  for (const std::ptrdiff_t step : {-1, 1}) {
    for (std::ptrdiff_t shift = step; std::abs(shift) <= kFarthest; shift += step) {
      const std::ptrdiff_t offset = step < 0 ? shift : shift - 1;
      if (next + offset >= matches.size()) break;
      const Match& moved = matches[next + offset];
      const std::size_t place = from.*in_longer + offset;
      if (moved.*in_shorter != from.*in_shorter + offset ||
          moved.*in_longer != place + (step < 0 ? 0 : length) ||
          longer.keys[place] != longer.keys[place + length])
        break;
      if (score(shift) > score(best)) best = shift;
    }
  }
  for (std::ptrdiff_t i = best; i < 0; ++i) matches[next + i].*in_longer += length;
  for (std::ptrdiff_t i = 0; i < best; ++i) matches[next + i].*in_longer -= length;
}

}  // namespace

std::vector<Match> match_tokens(const Tokens& written, const Tokens& heard) {
  const auto pairs = text::pair_words(written.keys, heard.keys);
  std::vector<Match> matches;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const std::optional<std::size_t> pair = pairs[i];
    if (pair && text::are_alike(written.keys[i], heard.keys[*pair])) matches.push_back({i, *pair});
  }
  for (std::size_t next = 0; next <= matches.size(); ++next) {
    const Match from =
        next == 0 ? Match() : Match{matches[next - 1].written + 1, matches[next - 1].heard + 1};
    const Match to = next < matches.size() ? matches[next] : Match{written.size(), heard.size()};
    if (to.written > from.written && to.heard == from.heard) {
      slide_passage(written, &Match::written, heard, &Match::heard, matches, next, from,
                    to.written - from.written);
    } else if (to.heard > from.heard && to.written == from.written) {
      slide_passage(heard, &Match::heard, written, &Match::written, matches, next, from,
                    to.heard - from.heard);
    }
  }
  return matches;
}

// Unrelated texts share many common words, but seldom several that are close on both sides.
bool belong_together(const Tokens& written, const Tokens& heard,
                     const std::vector<Match>& matches) {
  constexpr std::size_t kCluster = 4;
  constexpr std::size_t kClusterSpan = 7;
  constexpr std::size_t kTooFewToTell = 6;
  constexpr double kLeastClustered = 0.15;
  constexpr double kLeastMatched = 0.35;
  const auto [fewer, more] = std::minmax({written.size(), heard.size()});
  if (fewer == 0) return false;
  const auto is_share = [fewer](std::size_t count, double share) {
    return static_cast<double>(count) >= share * static_cast<double>(fewer);
  };
  // A short text finds any common word in a long one, so that proves something only for like sizes.
  if (more <= kTooFewToTell ||
      ((fewer < kCluster || more <= 3 * fewer) && is_share(matches.size(), kLeastMatched)))
    return true;
  std::size_t clustered = 0;
  for (std::size_t end = kCluster, counted = 0; end <= matches.size(); ++end) {
    const Match& first = matches[end - kCluster];
    const Match& last = matches[end - 1];
    if (std::max(last.written - first.written, last.heard - first.heard) >= kClusterSpan) continue;
    clustered += std::min(kCluster, end - counted);
    counted = end;
  }
  return is_share(clustered, kLeastClustered);
}

}  // namespace pinna::aligning
