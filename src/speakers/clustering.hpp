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

/// Like `cluster`, for a stream that goes on. Some people may be yet to speak, so the least number
/// of speakers is not enforced. It only lowers the evidence that another speaker needs. With
/// `tracks_are_lines`, as in a call, a track is taken for someone else from its first words.
Clusters cluster_so_far(std::span<const Voice> voices, DiarizationOptions diarization,
                        bool tracks_are_lines);

}  // namespace pinna::speakers
