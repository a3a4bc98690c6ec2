#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "search/tokens.hpp"

namespace pinna::speakers {

using search::Interval;

/// About a second of one speaker's speech and its embedding: the unit that is clustered.
struct Voice {
  std::vector<Interval> times;  ///< The times that get this voice's label, in order.
  double evidence = 0;          ///< The weight: seconds of non-overlapped speech, counted once.
  std::vector<float> embedding = {};  ///< Unit norm.
  std::optional<double> chunk = {};   ///< The start of its segmentation chunk, in seconds.
  unsigned speaker_in_chunk = 0;      ///< The segmentation model's local speaker, as a bit mask.
  Interval heard = {};                ///< The stretch that the embedding's audio comes from.
  double noise = 0;         ///< The amplitude of the background around it, relative to its own.
  std::size_t track = 0;    ///< Channels that carry different sound have different tracks.
  bool has_treble = false;  ///< Whether it has sound above the band of a telephone.

  /// Moves its times to another timeline, on which its window starts at `origin`.
  template <class Map>
  void move(const Map& map, double origin) {
    for (Interval& time : times) time = map(time);
    heard = map(heard);
    if (chunk) *chunk += origin;
  }

  /// Whether nothing but the embeddings tells this voice's speaker from the earlier one's.
  [[nodiscard]] bool is_linked_to(const Voice& before) const {
    return track == before.track && chunk == before.chunk &&
           speaker_in_chunk == before.speaker_in_chunk;
  }
  /// Whether it is linked, and follows without a pause.
  [[nodiscard]] bool goes_on_from(const Voice& before) const {
    constexpr double kLongestGap = 0.1;
    return is_linked_to(before) && times.front().start - before.times.back().end <= kLongestGap;
  }
};

using Voices = std::vector<Voice>;

/// The properties of the speaker models that clustering depends on.
struct Traits {
  std::size_t width = 0;  ///< The embedding's dimension.
  /// The cosine between a speaker's embedding and a sample's that gives the sample's name. At
  /// most about 1 in 200 strangers reach it.
  double known_speaker = 0;
  /// The same for a speaker without treble. The models hear such voices as much more alike.
  double known_on_telephone = 0;
  /// The typical cosine between two clips of one speaker. This and the next two are for embeddings
  /// as clustering compares them.
  double within_speaker = 0;
  /// The mean cosine at which two groups of clips are joined before any test.
  double surely_same = 1;
  /// The squared distance between the mean embeddings of two people with like voices.
  double between_speakers = 1;
  bool has_segmentation = false;
};

}  // namespace pinna::speakers
