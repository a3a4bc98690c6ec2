#include "speakers/groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/lanes.hpp"

namespace pinna::speakers {

float dot(std::span<const float> a, std::span<const float> b) {
  return sum_in_lanes(a.size(), [&](std::size_t i) { return a[i] * b[i]; });
}

void normalize(std::span<float> values) {
  const float length = std::sqrt(dot(values, values));
  for (float& value : values) value /= length > 0 ? length : 1;
}

Groups::Link& Groups::Link::operator+=(const Link& other) {
  product += other.product;
  shared = shared + other.shared;
  cannot_link_seconds += other.cannot_link_seconds;
  return *this;
}

void Groups::add(Members voices, const Labels& labels) {
  constexpr std::size_t kNeighbours = 16;  // More than two chunks of a track hold.
  const std::size_t first = size();
  groups_.resize(first + std::ranges::max(labels) + 1,
                 {std::vector<float>(voices.front()->embedding.size())});
  for (Group& group : groups_) group.links.resize(size());
  std::map<std::size_t, std::vector<std::size_t>> of_track;
  for (std::size_t i = 0; i < voices.size(); ++i) {
    const Voice& voice = *voices[i];
    Group& group = groups_[first + labels[i]];
    for (std::size_t k = 0; k < group.sum.size(); ++k)
      group.sum[k] += static_cast<float>(voice.evidence) * voice.embedding[k];
    group.evidence += voice.evidence;
    group.noise += voice.evidence * voice.noise;
    std::vector<std::size_t>& own = of_track[voice.track];
    own.push_back(i);
    for (const std::size_t j : std::span(own).last(std::min(own.size(), kNeighbours + 1))) {
      const Voice& other = *voices[j];
      Link link;
      if (other.chunk == voice.chunk && other.speaker_in_chunk != voice.speaker_in_chunk) {
        link.cannot_link_seconds = std::min(voice.evidence, other.evidence);
      } else if (j == i || overlap(other.heard, voice.heard) > 0.05) {
        const double weight = voice.evidence * other.evidence;
        link.shared = {weight * dot(voice.embedding, other.embedding), weight};
      }
      group.links[first + labels[j]] += link;
      if (j < i) groups_[first + labels[j]].links[first + labels[i]] += link;
    }
  }
  for (std::size_t a = first; a < size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      groups_[a].links[b].product = groups_[b].links[a].product = dot(sum(a), sum(b));
  }
}

void Groups::merge(const Pair& pair) {
  Group& kept = groups_[pair.first];
  const Group& gone = groups_[pair.second];
  std::ranges::transform(kept.sum, gone.sum, kept.sum.begin(), std::plus());
  for (std::size_t i = 0; i < size(); ++i) kept.links[i] += gone.links[i];
  kept.evidence += gone.evidence;
  kept.noise += gone.noise;
  for (Group& group : groups_) group.links[pair.first] += group.links[pair.second];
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

Groups::Cosines Groups::independent(std::size_t a, std::size_t b) const {
  const Link& link = groups_[a].links[b];
  return {link.product - link.shared.sum, (evidence(a) * evidence(b)) - link.shared.weight};
}

double Groups::cannot_link(std::size_t a, std::size_t b) const {
  return std::min(groups_[a].links[b].cannot_link_seconds / std::min(evidence(a), evidence(b)),
                  1.0);
}

// The segmentation model sometimes splits one speaker, so it is trusted only in part.
double Groups::linkage(std::size_t a, std::size_t b) const {
  constexpr double kTrust = 0.6;
  return (groups_[a].links[b].product / (evidence(a) * evidence(b)) / traits_.within_speaker) -
         (kTrust * cannot_link(a, b));
}

// A group with few independent pairs is taken to vary as the two do together, or as most speakers
// do.
double Groups::separation(std::size_t a, std::size_t b) const {
  constexpr double kPriorWeight = 4;
  const double usual =
      (independent(a, a) + independent(b, b)).mean(traits_.within_speaker, kPriorWeight);
  const double within_a = independent(a, a).mean(usual, kPriorWeight);
  const double within_b = independent(b, b).mean(usual, kPriorWeight);
  return within_a + within_b - (2 * independent(a, b).mean(usual, 1e-3));
}

double Groups::gain(std::size_t a, std::size_t b) const {
  const double own = groups_[a].links[a].product;
  const double other = groups_[b].links[b].product;
  return std::sqrt(own) + std::sqrt(other) -
         std::sqrt(std::max(own + other + (2 * groups_[a].links[b].product), 0.0));
}

}  // namespace pinna::speakers
