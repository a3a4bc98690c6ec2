#pragma once

#include "speakers/groups.hpp"
#include "speakers/options.hpp"

namespace pinna::speakers {

struct Clusters {
  Labels of_voice;
  std::vector<Speaker> speakers;  ///< In order of appearance. Only known speakers have a name.
};

/// Puts voices in the order that `cluster` needs, whatever the order of their windows.
void put_in_order(Voices& voices);

/// Clusters voices into speakers. The running time is linear in the number of voices.
Clusters cluster(std::span<const Voice> voices, const DiarizationOptions& diarization);

}  // namespace pinna::speakers
