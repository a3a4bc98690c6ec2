#include "speakers/partition.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "speakers/cheapest_path.hpp"
#include "speakers/distinctness.hpp"

namespace pinna::speakers {
namespace {

// The penalty for a speaker change, in seconds times cosine, like the costs in `assign`. It
// fades over a pause.
double change_cost(const Voice& before, const Voice& voice) {
  constexpr double kWithinSpeech = 0.4;
  constexpr double kDecaySeconds = 0.6;
  const double pause = std::max(voice.times.front().start - before.times.back().end, 0.0);
  return voice.is_linked_to(before) ? kWithinSpeech * std::exp(-pause / kDecaySeconds) : 0;
}

// The direction in which the voices differ most, by power iteration.
std::vector<float> principal_axis(Members voices, std::span<const float> mean) {
  constexpr int kSteps = 12;
  std::vector<float> axis = voices.front()->embedding;
  for (int step = 0; step < kSteps; ++step) {
    std::vector<float> next(axis.size());
    const float centre = dot(mean, axis);
    // The pulls add up to zero, so the embeddings need no centring.
    for (const Voice* voice : voices) {
      const float pull =
          static_cast<float>(voice->evidence) * (dot(voice->embedding, axis) - centre);
      for (std::size_t k = 0; k < next.size(); ++k) next[k] += pull * voice->embedding[k];
    }
    axis = std::move(next);
    normalize(axis);
  }
  return axis;
}

// Starts from the voices that lie below `border` on `axis`, and those that do not.
std::optional<Split> split_at(Members voices, std::span<const float> axis, double border,
                              const Traits& traits) {
  Labels halves;
  for (const Voice* voice : voices) halves.push_back(dot(voice->embedding, axis) < border ? 1 : 0);
  halves = by_appearance(std::move(halves));
  if (count_of(halves) < 2) return std::nullopt;
  refine(voices, halves, traits, 2);
  const Groups groups(traits, voices, halves);
  return Split{halves, Distinctness(groups, voices, halves)(0, 1),
               groups.evidence(groups.smallest())};
}

}  // namespace

std::size_t count_of(const Labels& labels) {
  return std::ranges::max(labels) + 1;
}

Labels by_appearance(Labels labels) {
  std::map<std::size_t, std::size_t> numbers;
  for (std::size_t& label : labels) label = numbers.emplace(label, numbers.size()).first->second;
  return labels;
}

// Average-linkage agglomerative clustering, a block of voices at a time. Only the largest groups
// are carried over to the next block, which bounds the work per block.
Groups gather(Members voices, const Traits& traits) {
  constexpr std::size_t kBlock = 192;
  Groups groups(traits);
  for (std::size_t first = 0; first < voices.size(); first += kBlock) {
    Labels apart(std::min(kBlock, voices.size() - first));
    std::iota(apart.begin(), apart.end(), 0);
    groups.add(voices.subspan(first, apart.size()), apart);
    while (const auto pair = groups.best_pair(std::bind_front(&Groups::linkage, &groups))) {
      if (pair->score < traits.surely_same) break;
      groups.merge(*pair);
    }
    while (groups.size() > kMostGroups) groups.drop(groups.smallest());
  }
  return groups;
}

Labels assign(Members voices, const Groups& groups, const Labels& members) {
  std::vector<double> squares(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group)
    squares[group] = dot(groups.sum(group), groups.sum(group));
  const auto cost = [&](std::size_t i, std::size_t group) {
    const double own = !members.empty() && members[i] == group ? voices[i]->evidence : 0;
    const double product = dot(voices[i]->embedding, groups.sum(group));
    const double square = squares[group] - (2 * own * product) + (own * own);
    return -voices[i]->evidence * (product - own) / std::sqrt(std::max(square, 1e-3));
  };
  return by_appearance(cheapest_path(voices.size(), groups.size(), cost, [&](std::size_t i) {
    return groups.traits().between_speakers * change_cost(*voices[i - 1], *voices[i]);
  }));
}

void refine(Members voices, Labels& labels, const Traits& traits, std::size_t least) {
  constexpr int kMostRounds = 4;
  for (int round = 0; round < kMostRounds; ++round) {
    Labels better = assign(voices, {traits, voices, labels}, labels);
    if (better == labels || count_of(better) < std::min(least, count_of(labels))) return;
    labels = std::move(better);
  }
}

// Someone who says little does not show on the principal axis, so the voices that are least like
// the mean are tried next.
std::optional<Split> split(Members voices, const Traits& traits) {
  const Groups whole(traits, voices, Labels(voices.size()));
  std::vector<float> mean = whole.sum(0);
  for (float& value : mean) value /= static_cast<float>(whole.evidence(0));
  const std::vector<float> axis = principal_axis(voices, mean);
  auto even = split_at(voices, axis, dot(mean, axis), traits);
  if (even && even->distinctness >= 1) return even;
  const double unlike = dot(mean, mean) - (0.7 * traits.between_speakers);
  auto odd = split_at(voices, mean, unlike, traits);
  const double needed = even ? std::min(2 * even->distinctness, 1.0) : -HUGE_VAL;
  return odd && odd->distinctness >= needed ? odd : even;
}

}  // namespace pinna::speakers
