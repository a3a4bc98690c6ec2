#include "speakers/groups.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinna::speakers {

float dot(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
}

void normalize(std::span<float> values) {
  const float length = std::sqrt(dot(values, values));
  for (float& value : values) value /= length > 0 ? length : 1;
}

void Groups::add(std::span<const Voice> voices, std::span<const std::size_t> labels) {
  const std::size_t first = size();
  groups_.resize(first + std::ranges::max(labels) + 1, {std::vector<float>(traits_.width)});
  for (Group& group : groups_) group.links.resize(size());
  for (std::size_t i = 0; i < voices.size(); ++i) {
    const Voice& voice = voices[i];
    Group& group = groups_[first + labels[i]];
    for (std::size_t k = 0; k < traits_.width; ++k)
      group.sum[k] += static_cast<float>(voice.evidence) * voice.embedding[k];
    group.evidence += voice.evidence;
    group.squared_evidence += voice.evidence * voice.evidence;
    for (std::size_t other = i;
         voice.chunk && other > 0 && voices[other - 1].chunk == voice.chunk;) {
      --other;
      if (voices[other].speaker_in_chunk == voice.speaker_in_chunk) continue;
      const double seconds = std::min(voice.evidence, voices[other].evidence);
      group.links[first + labels[other]].cannot_link_seconds += seconds;
      groups_[first + labels[other]].links[first + labels[i]].cannot_link_seconds += seconds;
    }
  }
  for (std::size_t a = first; a < size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      groups_[a].links[b].product = groups_[b].links[a].product = dot(sum(a), sum(b));
  }
}

void Groups::merge(const Pair& pair) {
  const auto added = [](const Link& a, const Link& b) {
    return Link{a.product + b.product, a.cannot_link_seconds + b.cannot_link_seconds};
  };
  Group& kept = groups_[pair.first];
  const Group& gone = groups_[pair.second];
  std::ranges::transform(kept.sum, gone.sum, kept.sum.begin(), std::plus());
  std::ranges::transform(kept.links, gone.links, kept.links.begin(), added);
  kept.evidence += gone.evidence;
  kept.squared_evidence += gone.squared_evidence;
  for (Group& group : groups_)
    group.links[pair.first] = added(group.links[pair.first], group.links[pair.second]);
  drop(pair.second);
}

void Groups::drop(std::size_t group) {
  const auto place = static_cast<std::ptrdiff_t>(group);
  groups_.erase(groups_.begin() + place);
  for (Group& other : groups_) other.links.erase(other.links.begin() + place);
}

std::size_t Groups::smallest() const {
  return std::ranges::min_element(groups_, {}, &Group::evidence) - groups_.begin();
}

double Groups::mean_cosine(std::size_t a, std::size_t b) const {
  return groups_[a].links[b].product / (evidence(a) * evidence(b));
}

// The mean cosine between a group's different members. A prior pulls a small group's value towards
// the model's typical one.
double Groups::cosine_within(std::size_t group) const {
  constexpr double kPrior = 4;
  constexpr double kLeast = 0.05;
  const Group& own = groups_[group];
  return std::max(
      (own.links[group].product - own.squared_evidence + (kPrior * traits_.within_speaker)) /
          ((own.evidence * own.evidence) - own.squared_evidence + kPrior),
      kLeast);
}

// A penalty for merging groups that the segmentation model told apart. It is a soft constraint,
// since that model sometimes splits one speaker.
double Groups::cannot_link_penalty(std::size_t a, std::size_t b) const {
  constexpr double kTrust = 0.6;
  return kTrust *
         std::min(groups_[a].links[b].cannot_link_seconds / std::min(evidence(a), evidence(b)),
                  1.0);
}

double Groups::linkage(std::size_t a, std::size_t b) const {
  return (mean_cosine(a, b) / traits_.within_speaker) - cannot_link_penalty(a, b);
}

// The centroid of a few clips is noisy, and more so the more one speaker's clips vary.
double Groups::likeness(std::size_t a, std::size_t b) const {
  constexpr double kNoisySeconds = 0.6;
  const double noise = kNoisySeconds * (1 - traits_.within_speaker) / traits_.within_speaker;
  return (mean_cosine(a, b) / std::sqrt(cosine_within(a) * cosine_within(b))) +
         (noise / evidence(a)) + (noise / evidence(b)) - cannot_link_penalty(a, b);
}

double Groups::gain(std::size_t a, std::size_t b) const {
  const double own = groups_[a].links[a].product;
  const double other = groups_[b].links[b].product;
  return std::sqrt(own) + std::sqrt(other) -
         std::sqrt(std::max(own + other + (2 * groups_[a].links[b].product), 0.0));
}

double Groups::fit() const {
  double total = 0;
  for (std::size_t i = 0; i < size(); ++i) total += std::sqrt(groups_[i].links[i].product);
  return total;
}

}  // namespace pinna::speakers
