#include "speakers/clustering.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "speakers/distinctness.hpp"
#include "speakers/names.hpp"
#include "speakers/partition.hpp"
#include "speakers/repeats.hpp"

namespace pinna::speakers {
namespace {

// A group needs this much speech to be a speaker. It grows with the recording's speech, since
// coughs and laughs add up.
double least_seconds(Members voices) {
  double stray = 0;
  for (const Voice* voice : voices) stray += voice->evidence / 100;
  return std::clamp(stray, 1.5, 8.0);
}

class Clustering {
 public:
  Clustering(Members voices, const DiarizationOptions& diarization)
      : voices_(voices),
        asked_(diarization),
        traits_(diarization.traits),
        least_seconds_(least_seconds(voices)) {}

  Labels run() {
    Groups first = gather(voices_, traits_);
    drop_small(first);
    labels_ = assign(voices_, first);
    constexpr int kMostRounds = 4;
    for (int round = 0; round < kMostRounds; ++round) {
      const Labels before = labels_;
      tidy(1);
      split_distinct();
      if (labels_ == before) break;
    }
    tidy(asked_.min_speakers);
    meet_limits();
    return labels_;
  }

 private:
  [[nodiscard]] Groups current() const { return {traits_, voices_, labels_}; }

  void drop_small(Groups& groups) const {
    while (groups.size() > asked_.min_speakers &&
           groups.evidence(groups.smallest()) < least_seconds_)
      groups.drop(groups.smallest());
  }

  void merge(Groups& groups, const Groups::Pair& pair) {
    groups.merge(pair);
    for (std::size_t& label : labels_)
      label = label == pair.second ? pair.first : label - (label > pair.second ? 1 : 0);
  }

  // Reassigns the voices, and merges the groups that are not distinct, down to `least` of them.
  void tidy(std::size_t least) {
    refine(voices_, labels_, traits_, least);
    Groups groups = current();
    while (groups.size() > least) {
      const Distinctness distinctness(groups, voices_, labels_);
      const auto pair = groups.best_pair([&](std::size_t a, std::size_t b) {
        return distinctness(a, b) < 1 ? -groups.separation(a, b) : -HUGE_VAL;
      });
      if (!pair || pair->score == -HUGE_VAL) break;
      merge(groups, *pair);
    }
    const std::size_t before = groups.size();
    drop_small(groups);
    if (groups.size() < before) labels_ = assign(voices_, groups);
    refine(voices_, labels_, traits_, least);
  }

  [[nodiscard]] std::optional<Split> split_of(std::size_t group) const {
    std::vector<const Voice*> members;
    for (std::size_t i = 0; i < voices_.size(); ++i) {
      if (labels_[i] == group) members.push_back(voices_[i]);
    }
    return split(members, traits_);
  }

  void apply(std::size_t group, const Split& split) {
    const std::size_t added = count_of(labels_);
    for (auto half = split.halves.begin(); std::size_t& label : labels_) {
      if (label == group && *half++ == 1) label = added;
    }
  }

  void split_distinct() {
    for (std::size_t group = count_of(labels_); group-- > 0 && count_of(labels_) < kMostGroups;) {
      const auto split = split_of(group);
      if (split && split->distinctness >= 1 && split->seconds >= least_seconds_)
        apply(group, *split);
    }
  }

  void meet_limits() {
    for (Groups groups = current(); groups.size() > asked_.max_speakers;) {
      const auto pair =
          groups.best_pair([&](std::size_t a, std::size_t b) { return -groups.gain(a, b); });
      if (!pair) break;
      merge(groups, *pair);
    }
    refine(voices_, labels_, traits_, asked_.min_speakers);
    while (count_of(labels_) < asked_.min_speakers) {
      std::map<double, std::pair<std::size_t, Split>> splits;
      for (std::size_t group = 0; group < count_of(labels_); ++group) {
        if (const auto split = split_of(group))
          splits.emplace(-split->distinctness, std::pair(group, *split));
      }
      if (splits.empty()) break;
      apply(splits.begin()->second.first, splits.begin()->second.second);
      refine(voices_, labels_, traits_, asked_.min_speakers);
    }
    labels_ = by_appearance(std::move(labels_));
  }

  Members voices_;
  const DiarizationOptions& asked_;
  const Traits& traits_;
  double least_seconds_;
  Labels labels_;
};

// The number of tracks, or 0 if nearly all the speech is in one.
std::size_t telling_tracks(std::span<const Voice> voices) {
  constexpr double kNearlyAll = 0.95;
  std::vector<double> seconds(std::ranges::max_element(voices, {}, &Voice::track)->track + 1);
  for (const Voice& voice : voices) seconds[voice.track] += voice.evidence;
  const double all = std::reduce(seconds.begin(), seconds.end());
  return std::ranges::max(seconds) < kNearlyAll * all ? seconds.size() : 0;
}

// A signed square root keeps a few large components, which vary with the sounds spoken, from
// deciding a cosine. With `tracks`, voices of two tracks are further apart, by half of
// `between_speakers`, which alone is too little to make two speakers of one.
Voices for_comparison(std::span<const Voice> voices, std::size_t tracks, const Traits& traits) {
  const auto mark = static_cast<float>(std::sqrt(traits.between_speakers / 4));
  Voices compared(voices.begin(), voices.end());
  for (Voice& voice : compared) {
    std::vector<float>& values = voice.embedding;
    for (float& value : values) value = std::copysign(std::sqrt(std::abs(value)), value);
    normalize(values);
    for (std::size_t track = 0; track < tracks; ++track)
      values.push_back(track == voice.track ? mark : 0);
    if (tracks > 0) normalize(values);
  }
  return compared;
}

std::vector<const Voice*> members_of(std::span<const Voice> voices) {
  std::vector<const Voice*> members;
  for (const Voice& voice : voices) members.push_back(&voice);
  return members;
}

Labels labels_of(std::span<const Voice> voices, const DiarizationOptions& diarization) {
  // People who have tracks of their own seldom share one.
  constexpr double kWithinTrack = 1.5;
  const std::size_t tracks = telling_tracks(voices);
  DiarizationOptions asked = diarization;
  if (tracks > 0) asked.traits.between_speakers *= kWithinTrack;
  const Voices compared = for_comparison(voices, tracks, asked.traits);
  const std::vector<const Voice*> fresh = without_repeats(compared, asked.traits);
  Labels labels = Clustering(fresh, asked).run();
  if (fresh.size() == voices.size()) return labels;
  return assign(members_of(compared), {asked.traits, fresh, labels});
}

Clusters with_speakers(Labels labels, std::span<const Voice> voices,
                       const DiarizationOptions& diarization) {
  const Groups groups(diarization.traits, members_of(voices), labels);
  std::vector<Speaker> speakers;
  for (std::size_t i = 0; i < groups.size(); ++i)
    normalize(speakers.emplace_back("", groups.sum(i)).voice);
  grant_undisputed(claims_to_samples(speakers, voices, labels, diarization));
  return {std::move(labels), std::move(speakers)};
}

// Gives each voice to its nearest sample, and leaves out the samples that then name nobody. There
// are no speakers unless all get a name.
Clusters by_sample(std::span<const Voice> voices, const DiarizationOptions& diarization) {
  for (std::vector<Speaker> samples = diarization.known; !samples.empty();) {
    Groups groups(diarization.traits);
    for (const Speaker& sample : samples) {
      const Voice voice{.evidence = 1, .embedding = sample.voice};
      groups.add(std::array{&voice}, {0});
    }
    Clusters clusters = with_speakers(assign(members_of(voices), groups), voices, diarization);
    const auto is_given = [&](std::string_view name) {
      return std::ranges::count(clusters.speakers, name, &Speaker::name) > 0;
    };
    if (!is_given("")) return clusters;
    if (std::erase_if(samples, [&](const Speaker& sample) { return !is_given(sample.name); }) == 0)
      break;
  }
  return {};
}

// Each track as one speaker, unless two of them sound the same.
std::optional<Labels> by_track(std::span<const Voice> voices, const Traits& traits) {
  constexpr double kSame = 0.5;  // In units of `between_speakers`.
  Labels labels(voices.size());
  std::ranges::transform(voices, labels.begin(), &Voice::track);
  labels = by_appearance(std::move(labels));
  if (count_of(labels) == 1) return std::nullopt;
  const Voices compared = for_comparison(voices, 0, traits);
  const Groups groups(traits, members_of(compared), labels);
  const auto nearest =
      groups.best_pair([&](std::size_t a, std::size_t b) { return -groups.separation(a, b); });
  if (!nearest || -nearest->score < kSame * traits.between_speakers) return std::nullopt;
  return labels;
}

}  // namespace

void put_in_order(Voices& voices) {
  std::ranges::stable_sort(voices, {}, [](const Voice& voice) {
    return std::pair(voice.chunk.value_or(voice.times.front().start), voice.track);
  });
}

// Samples tell like voices apart with less speech than clustering needs, so they may add speakers.
Clusters cluster(std::span<const Voice> voices, const DiarizationOptions& diarization) {
  if (voices.empty()) return {};
  Clusters clusters = with_speakers(labels_of(voices, diarization), voices, diarization);
  const std::size_t count = clusters.speakers.size();
  if (count >= std::min(diarization.known.size(), diarization.max_speakers)) return clusters;
  Clusters known = by_sample(voices, diarization);
  const bool adds =
      known.speakers.size() > count && known.speakers.size() <= diarization.max_speakers;
  return adds ? known : clusters;
}

// A label cannot wait for more evidence. So where the tracks or the number suggest someone else,
// they are believed sooner than for a recording.
Clusters cluster_so_far(std::span<const Voice> voices, DiarizationOptions diarization,
                        bool tracks_are_lines) {
  constexpr double kWhenExpected = 0.75;
  if (voices.empty()) return {};
  const std::size_t expected = std::exchange(diarization.min_speakers, 1);
  Clusters clusters = cluster(voices, diarization);
  const std::size_t count = clusters.speakers.size();
  if (const auto tracks = tracks_are_lines ? by_track(voices, diarization.traits) : std::nullopt;
      tracks && count < count_of(*tracks) && count_of(*tracks) <= diarization.max_speakers)
    return with_speakers(*tracks, voices, diarization);
  if (count >= expected) return clusters;
  DiarizationOptions keen = diarization;
  keen.traits.between_speakers *= kWhenExpected;
  keen.max_speakers = expected;
  Labels labels = labels_of(voices, keen);
  return count_of(labels) > count ? with_speakers(std::move(labels), voices, diarization)
                                  : clusters;
}

}  // namespace pinna::speakers
