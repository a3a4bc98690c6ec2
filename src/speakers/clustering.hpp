#pragma once

#include <span>

#include "speakers/wishes.hpp"

namespace pinna::speakers {

struct Clusters {
  std::vector<std::size_t> of_voice;
  std::vector<std::vector<float>> voices = {};  ///< Each cluster's mean, of length 1.
};

/// Sorts one track's voices, which are in the order of time, into speakers. Its time grows in
/// proportion to their number.
Clusters cluster(std::span<const Voice> voices, const Wishes& wishes);

}  // namespace pinna::speakers
