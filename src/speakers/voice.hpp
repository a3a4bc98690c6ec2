#pragma once

#include <cstdint>
#include <vector>

#include "search/tokens.hpp"

namespace pinna::speakers {

using search::Interval;

/// Up to a few seconds of one speaker's speech and its embedding: the unit that is clustered.
struct Voice {
  std::vector<Interval> times;  ///< The times that get this voice's label, in order.
  double evidence = 0;          ///< The weight: seconds of non-overlapped speech, counted once.
  std::vector<float> embedding = {};  ///< Unit norm.
  std::optional<double> chunk = {};   ///< The start of its segmentation chunk, in seconds.
  unsigned speaker_in_chunk = 0;      ///< The segmentation model's local speaker, as a bit mask.
};

using Voices = std::vector<Voice>;

/// The properties of the speaker models that clustering depends on.
struct Traits {
  std::size_t width = 0;  ///< The embedding's dimension.
  /// The minimum cosine at which the centroids of two long recordings count as one speaker.
  double same_speaker = 0;
  /// The typical cosine between two clips of one speaker.
  double within_speaker = 0;
  bool has_segmentation = false;
};

}  // namespace pinna::speakers
