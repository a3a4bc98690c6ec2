#include "speakers/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "speakers/cheapest_path.hpp"
#include "speakers/groups.hpp"

namespace pinna::speakers {
namespace {

using Labels = std::vector<std::size_t>;

Groups groups_of(std::span<const Voice> voices, const Labels& labels, const Traits& traits) {
  Groups groups(traits);
  groups.add(voices, labels);
  return groups;
}

template <class Score>
void merge_while(Groups& groups, const Score& score, double least, std::size_t min_speakers) {
  while (groups.size() > min_speakers) {
    const auto pair = groups.best_pair(score);
    if (!pair || pair->score < least) return;
    groups.merge(*pair);
  }
}

// Average-linkage agglomerative clustering, a block of voices at a time. Only the largest groups
// are carried over to the next block, which bounds the work per block.
Groups gather(std::span<const Voice> voices, const Traits& traits) {
  constexpr std::size_t kBlock = 192;
  constexpr std::size_t kCarried = 2 * kMaxSpeakers;
  Groups groups(traits);
  for (std::size_t first = 0; first < voices.size(); first += kBlock) {
    Labels apart(std::min(kBlock, voices.size() - first));
    std::iota(apart.begin(), apart.end(), 0);
    groups.add(voices.subspan(first, apart.size()), apart);
    merge_while(groups, std::bind_front(&Groups::linkage, &groups), traits.same_speaker, 1);
    while (groups.size() > kCarried) groups.drop(groups.smallest());
  }
  return groups;
}

// The penalty for a speaker change, in seconds times cosine, like the costs in `assign`.
double change_cost(const Voice& before, const Voice& voice) {
  constexpr double kWithinSpeech = 0.1;
  constexpr double kAtPause = 0.03;
  if (before.chunk != voice.chunk || before.speaker_in_chunk != voice.speaker_in_chunk) return 0;
  return voice.times.front().start - before.times.back().end > 0.1 ? kAtPause : kWithinSpeech;
}

// Assigns each voice to the nearest group, unless that adds speaker changes for little gain. If the
// current labels are given as `members`, a voice is left out of its own group's centroid.
Labels assign(std::span<const Voice> voices, const Groups& groups, const Labels& members = {}) {
  std::vector<double> squares(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group)
    squares[group] = dot(groups.sum(group), groups.sum(group));
  const auto cost = [&](std::size_t i, std::size_t group) {
    const double own = !members.empty() && members[i] == group ? voices[i].evidence : 0;
    const double product = dot(voices[i].embedding, groups.sum(group));
    const double square = squares[group] - (2 * own * product) + (own * own);
    return -voices[i].evidence * (product - own) / std::sqrt(std::max(square, 1e-3));
  };
  Labels labels = cheapest_path(voices.size(), groups.size(), cost, [&](std::size_t i) {
    return change_cost(voices[i - 1], voices[i]);
  });
  std::map<std::size_t, std::size_t> numbers;
  for (std::size_t& label : labels) label = numbers.emplace(label, numbers.size()).first->second;
  return labels;
}

// Reassigns the voices, unless that would leave too few speakers.
void refine(std::span<const Voice> voices, Labels& labels, const DiarizationOptions& diarization) {
  Labels better = assign(voices, groups_of(voices, labels, diarization.traits), labels);
  if (std::ranges::max(better) >= std::min(diarization.min_speakers - 1, std::ranges::max(labels)))
    labels = std::move(better);
}

// Drops groups with too little speech to be a speaker. The threshold grows with the recording's
// speech, since coughs and laughs add up.
void drop_small_groups(Groups& groups, std::span<const Voice> voices, std::size_t min_speakers) {
  double stray = 0;
  for (const Voice& voice : voices) stray += voice.evidence / 100;
  const auto least = [&] {
    return std::clamp(stray, groups.size() > min_speakers ? 1.5 : 0.0, 8.0);
  };
  while (groups.size() > 1 && groups.evidence(groups.smallest()) < least())
    groups.drop(groups.smallest());
}

void merge_similar(Groups& groups, const DiarizationOptions& diarization) {
  merge_while(groups, std::bind_front(&Groups::likeness, &groups), diarization.traits.same_speaker,
              diarization.min_speakers);
  merge_while(
      groups, [&](std::size_t a, std::size_t b) { return -groups.gain(a, b); }, -HUGE_VAL,
      diarization.max_speakers);
}

// Gives a new label to a group's voices on one side of its principal axis.
Labels halved(std::span<const Voice> voices, Labels labels, const Groups& groups,
              std::size_t group) {
  constexpr int kPowerSteps = 12;
  std::vector<float> mean = groups.sum(group);
  for (float& value : mean) value /= static_cast<float>(groups.evidence(group));
  std::vector<float> axis = voices[std::ranges::find(labels, group) - labels.begin()].embedding;
  for (int step = 0; step < kPowerSteps; ++step) {
    std::vector<float> next(axis.size());
    const float centre = dot(mean, axis);
    for (std::size_t i = 0; i < voices.size(); ++i) {
      if (labels[i] != group) continue;
      const auto& embedding = voices[i].embedding;
      const float pull = static_cast<float>(voices[i].evidence) * (dot(embedding, axis) - centre);
      for (std::size_t k = 0; k < next.size(); ++k) next[k] += pull * (embedding[k] - mean[k]);
    }
    normalize(axis = std::move(next));
  }
  const float centre = dot(mean, axis);
  for (std::size_t i = 0; i < voices.size(); ++i) {
    if (labels[i] == group && dot(voices[i].embedding, axis) > centre) labels[i] = groups.size();
  }
  return labels;
}

// Makes the split with the highest gain. Returns false if no group has two different voices.
bool split_best_group(std::span<const Voice> voices, Labels& labels, const Traits& traits) {
  const Groups groups = groups_of(voices, labels, traits);
  std::map<double, Labels> splits;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    Labels split = halved(voices, labels, groups, group);
    if (split == labels || std::ranges::count(split, group) == 0) continue;
    const double gain = groups_of(voices, split, traits).gain(group, groups.size());
    splits.emplace(-gain, std::move(split));
  }
  if (splits.empty()) return false;
  labels = std::move(splits.begin()->second);
  return true;
}

// Merges the two closest speakers and splits a group again, if that improves the fit. Early
// merges of noisy clips may have misplaced the boundary between them.
void resplit_closest(std::span<const Voice> voices, Labels& labels,
                     const DiarizationOptions& diarization) {
  const Groups groups = groups_of(voices, labels, diarization.traits);
  const auto pair = groups.best_pair(std::bind_front(&Groups::linkage, &groups));
  if (!pair) return;
  Labels other = labels;
  for (std::size_t& label : other)
    label = label == pair->second ? pair->first : label - (label > pair->second ? 1 : 0);
  if (!split_best_group(voices, other, diarization.traits)) return;
  refine(voices, other, diarization);
  const Groups redrawn = groups_of(voices, other, diarization.traits);
  if (redrawn.size() == groups.size() && redrawn.fit() > groups.fit()) labels = std::move(other);
}

}  // namespace

Clusters cluster(std::span<const Voice> voices, const DiarizationOptions& diarization) {
  constexpr int kRounds = 3;
  if (voices.empty()) return {};
  Groups groups = gather(voices, diarization.traits);
  drop_small_groups(groups, voices, diarization.min_speakers);
  Labels labels = assign(voices, groups);
  for (int round = 0; round < kRounds; ++round) {
    refine(voices, labels, diarization);
    resplit_closest(voices, labels, diarization);
    groups = groups_of(voices, labels, diarization.traits);
    const std::size_t before = groups.size();
    merge_similar(groups, diarization);
    drop_small_groups(groups, voices, diarization.min_speakers);
    if (groups.size() < before) labels = assign(voices, groups);
  }
  while (std::ranges::max(labels) + 1 < diarization.min_speakers) {
    if (!split_best_group(voices, labels, diarization.traits)) break;
    refine(voices, labels, diarization);
  }
  groups = groups_of(voices, labels, diarization.traits);
  Clusters clusters{std::move(labels)};
  for (std::size_t group = 0; group < groups.size(); ++group)
    normalize(clusters.voices.emplace_back(groups.sum(group)));
  return clusters;
}

}  // namespace pinna::speakers
