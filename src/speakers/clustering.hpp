#pragma once

#include <span>

#include "speakers/options.hpp"

namespace pinna::speakers {

struct Clusters {
  std::vector<std::size_t> of_voice;
  std::vector<std::vector<float>> voices = {};  ///< Each cluster's centroid, with unit norm.
};

/// Clusters one track's voices, which must be in time order, into speakers. The running time is
/// linear in the number of voices.
Clusters cluster(std::span<const Voice> voices, const DiarizationOptions& diarization);

}  // namespace pinna::speakers
