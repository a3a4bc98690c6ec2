#pragma once

#include <optional>
#include <span>

#include "speakers/voice.hpp"

namespace pinna::speakers {

float dot(std::span<const float> a, std::span<const float> b);
/// Scales it to a length of 1, unless it has none.
void normalize(std::span<float> values);

/// Groups of voices, as the sums from which any two can be compared without their members.
class Groups {
 public:
  struct Pair {
    std::size_t first = 0;
    std::size_t second = 0;
    double score = 0;
  };

  explicit Groups(const Traits& traits) : traits_(traits) {}

  /// Adds groups, in which voice `i` is in the `labels[i]`th. Labels count from 0 without gaps.
  void add(std::span<const Voice> voices, std::span<const std::size_t> labels);
  void merge(const Pair& pair);
  void drop(std::size_t group);

  [[nodiscard]] std::size_t size() const { return groups_.size(); }
  [[nodiscard]] double evidence(std::size_t group) const { return groups_[group].evidence; }
  /// Of its embeddings, weighted by their evidence.
  [[nodiscard]] const std::vector<float>& sum(std::size_t group) const {
    return groups_[group].sum;
  }
  [[nodiscard]] std::size_t smallest() const;

  /// The mean cosine of their members, as a share of that within one speaker.
  [[nodiscard]] double linkage(std::size_t a, std::size_t b) const;
  /// The most that the cosine of their mean voices may be, if each were heard for much longer.
  [[nodiscard]] double likeness(std::size_t a, std::size_t b) const;
  /// How much nearer their members are to their own means than to a common one.
  [[nodiscard]] double gain(std::size_t a, std::size_t b) const;
  /// How near all members are to their own means.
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
    double product = 0;  ///< Of the two sums.
    double rivalry = 0;  ///< The seconds in which the segmentation model heard two speakers.
  };
  struct Group {
    std::vector<float> sum;
    double evidence = 0;
    double squared_evidence = 0;  ///< The sum of each member's.
    std::vector<Link> links = {};
  };

  [[nodiscard]] double mean_cosine(std::size_t a, std::size_t b) const;
  [[nodiscard]] double cosine_within(std::size_t group) const;
  [[nodiscard]] double discord(std::size_t a, std::size_t b) const;

  Traits traits_;
  std::vector<Group> groups_;
};

}  // namespace pinna::speakers
