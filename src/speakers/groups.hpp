#pragma once

#include <optional>
#include <span>

#include "speakers/voice.hpp"

namespace pinna::speakers {

float dot(std::span<const float> a, std::span<const float> b);
/// Scales a vector to unit norm, unless it is zero.
void normalize(std::span<float> values);

/// Clusters of voices, kept as sums so that any two can be compared without their members.
class Groups {
 public:
  struct Pair {
    std::size_t first = 0;
    std::size_t second = 0;
    double score = 0;
  };

  explicit Groups(const Traits& traits) : traits_(traits) {}

  /// Adds new groups, with voice `i` in new group `labels[i]`. Labels count from 0 without gaps.
  void add(std::span<const Voice> voices, std::span<const std::size_t> labels);
  void merge(const Pair& pair);
  void drop(std::size_t group);

  [[nodiscard]] std::size_t size() const { return groups_.size(); }
  [[nodiscard]] double evidence(std::size_t group) const { return groups_[group].evidence; }
  /// The sum of a group's embeddings, each weighted by its seconds of speech.
  [[nodiscard]] const std::vector<float>& sum(std::size_t group) const {
    return groups_[group].sum;
  }
  [[nodiscard]] std::size_t smallest() const;

  /// Average linkage: the mean cosine between the groups' members, relative to the typical cosine
  /// within one speaker.
  [[nodiscard]] double linkage(std::size_t a, std::size_t b) const;
  /// An upper estimate of the cosine between the centroids, if both groups had much more speech.
  [[nodiscard]] double likeness(std::size_t a, std::size_t b) const;
  /// How much closer the members are to their own centroids than to a merged one.
  [[nodiscard]] double gain(std::size_t a, std::size_t b) const;
  /// The weighted sum of the cosines between all members and their own centroids.
  [[nodiscard]] double fit() const;

  template <class Score>
  [[nodiscard]] std::optional<Pair> best_pair(const Score& score) const {
    std::optional<Pair> best;
    for (std::size_t a = 0; a < size(); ++a) {
      for (std::size_t b = a + 1; b < size(); ++b) {
        if (const double value = score(a, b); !best || value > best->score) best = {a, b, value};
      }
    }
    return best;
  }

 private:
  struct Link {
    double product = 0;  ///< The dot product of the two groups' sums.
    double cannot_link_seconds =
        0;  ///< Seconds for which the segmentation model told the two groups apart.
  };
  struct Group {
    std::vector<float> sum;
    double evidence = 0;
    double squared_evidence = 0;  ///< The sum of the squares of the members' weights.
    std::vector<Link> links = {};
  };

  [[nodiscard]] double mean_cosine(std::size_t a, std::size_t b) const;
  [[nodiscard]] double cosine_within(std::size_t group) const;
  [[nodiscard]] double cannot_link_penalty(std::size_t a, std::size_t b) const;

  Traits traits_;
  std::vector<Group> groups_;
};

}  // namespace pinna::speakers
