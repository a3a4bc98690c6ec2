#pragma once

#include <cstdint>
#include <vector>

#include "search/tokens.hpp"

namespace pinna::speakers {

using search::Interval;

/// One speaker, over a few seconds at most, who is not yet known to be the same as any other.
struct Voice {
  std::vector<Interval> times;  ///< In order. They are this voice's to label.
  double evidence = 0;          ///< The seconds that it was heard alone, and that no other shares.
  std::vector<float> embedding = {};  ///< Of length 1.
  std::optional<double> chunk = {};   ///< Where the segmentation model's chunk starts.
  unsigned speaker_in_chunk = 0;      ///< Which of its speakers that model takes this for.
};

using Voices = std::vector<Voice>;

/// What the clustering must know of the models.
struct Traits {
  std::size_t width = 0;  ///< Of an embedding.
  /// The cosine from which the mean voices of two long recordings are one speaker's.
  double same_speaker = 0;
  /// The usual cosine of two clips of one speaker.
  double within_speaker = 0;
  bool has_segmentation = false;
};

}  // namespace pinna::speakers
