#pragma once

#include <optional>
#include <span>

#include "speakers/voice.hpp"

namespace pinna::speakers {

float dot(std::span<const float> a, std::span<const float> b);
/// Scales a vector to unit norm, unless it is zero.
void normalize(std::span<float> values);

/// Voices in time order.
using Members = std::span<const Voice* const>;
/// A group for each voice. Groups count from 0 without gaps.
using Labels = std::vector<std::size_t>;

/// Clusters of voices, kept as sums so that any two can be compared without their members.
class Groups {
 public:
  struct Pair {
    std::size_t first = 0;
    std::size_t second = 0;
    double score = 0;
  };

  explicit Groups(const Traits& traits) : traits_(traits) {}
  Groups(const Traits& traits, Members voices, const Labels& labels) : traits_(traits) {
    add(voices, labels);
  }

  /// Adds new groups, with voice `i` in new group `labels[i]`.
  void add(Members voices, const Labels& labels);
  void merge(const Pair& pair);
  void drop(std::size_t group);

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] std::size_t size() const { return groups_.size(); }
  [[nodiscard]] double evidence(std::size_t group) const { return groups_[group].evidence; }
  [[nodiscard]] double noise(std::size_t group) const {
    return groups_[group].noise / evidence(group);
  }
  /// The sum of a group's embeddings, each weighted by its seconds of speech.
  [[nodiscard]] const std::vector<float>& sum(std::size_t group) const {
    return groups_[group].sum;
  }
  [[nodiscard]] std::size_t smallest() const;

  /// Average linkage: the mean cosine between the groups' members, relative to the typical cosine
  /// within one speaker.
  [[nodiscard]] double linkage(std::size_t a, std::size_t b) const;
  /// An unbiased estimate of the squared distance between the groups' means.
  [[nodiscard]] double separation(std::size_t a, std::size_t b) const;
  /// The share of the smaller group that the segmentation model told apart from the other.
  [[nodiscard]] double cannot_link(std::size_t a, std::size_t b) const;
  /// How much closer the members are to their own centroids than to a merged one.
  [[nodiscard]] double gain(std::size_t a, std::size_t b) const;

  /// The pair with the highest score.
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
  // A sum over pairs of voices, each weighted by the product of their seconds.
  struct Cosines {
    double sum = 0;
    double weight = 0;

    Cosines operator+(Cosines other) const { return {sum + other.sum, weight + other.weight}; }
    [[nodiscard]] double mean(double prior, double prior_weight) const {
      return (sum + (prior * prior_weight)) / (weight + prior_weight);
    }
  };
  struct Link {
    double product = 0;   // Of the two groups' sums.
    Cosines shared = {};  // Of the pairs that share audio, and so are alike whoever speaks.
    double cannot_link_seconds = 0;

    Link& operator+=(const Link& other);
  };
  struct Group {
    std::vector<float> sum;
    double evidence = 0;
    double noise = 0;  // Weighted like `sum`.
    std::vector<Link> links = {};
  };

  [[nodiscard]] Cosines independent(std::size_t a, std::size_t b) const;

  Traits traits_;
  std::vector<Group> groups_;
};

}  // namespace pinna::speakers
