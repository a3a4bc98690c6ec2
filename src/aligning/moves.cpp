#include "aligning/moves.hpp"

#include <algorithm>
#include <unordered_map>

namespace pinna::aligning {

// A segment is known by its first tokens. Shorter ones may well be said twice.
std::optional<std::size_t> find_moved(const Tokens& edited, const Tokens& stored,
                                      std::span<const Run> segments, std::span<const Match> matches,
                                      std::span<const Owner> owners) {
  constexpr std::size_t kFewest = 5;
  constexpr std::size_t kMost = 10;
  const auto is_unmatched = [&](Run run, std::size_t Match::* side) {
    const auto matched = std::ranges::lower_bound(matches, run.end, {}, side) -
                         std::ranges::lower_bound(matches, run.first, {}, side);
    return 2 * static_cast<std::size_t>(matched) < run.size();
  };
  const auto spelling = [](const Tokens& tokens, Run run) {
    std::u32string all;
    for (std::size_t i = run.first; i < run.end; ++i) (all += tokens.keys[i]) += U' ';
    return all;
  };
  std::unordered_map<std::u32string, std::size_t> lost;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const Run run = segments[i];
    if (words_in(stored, run) >= kFewest && is_unmatched(run, &Match::heard))
      lost.emplace(spelling(stored, {run.first, std::min(run.end, run.first + kMost)}), i);
  }
  for (std::size_t first = 0; !lost.empty() && first < edited.size(); ++first) {
    for (Run run{first, first + kFewest}; run.size() <= kMost && run.end <= edited.size();
         ++run.end) {
      if (!is_unmatched(run, &Match::written)) continue;
      const auto found = lost.find(spelling(edited, run));
      if (found != lost.end() && owners[first] != Owner{found->second}) return found->second;
    }
  }
  return std::nullopt;
}

}  // namespace pinna::aligning
