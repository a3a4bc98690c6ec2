#pragma once

#include "speakers/groups.hpp"

namespace pinna::speakers {

/// Decides whether two groups of a recording's voices are two speakers.
class Distinctness {
 public:
  /// `groups` must be those of `labels`, and outlive this.
  Distinctness(const Groups& groups, Members voices, const Labels& labels);

  /// From 1 up, they are two speakers.
  [[nodiscard]] double operator()(std::size_t a, std::size_t b) const;

 private:
  [[nodiscard]] double separation_from_others(std::size_t a, std::size_t b) const;

  const Groups& groups_;
  std::vector<double> changes_;  // [from][to]: how often speech passes, whoever talks between.
};

}  // namespace pinna::speakers
