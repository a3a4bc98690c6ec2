#pragma once

#include <vector>

#include "audio/source.hpp"

namespace pinna::audio {

/// The mean of a stream's channels, a block at a time. A channel that is wired in opposite phase
/// would cancel the others, so it is turned round first.
class Downmix {
 public:
  void into_first(Tracks& channels);

  /// For surround sound, where the mean would bury the dialogue under the music of all the other
  /// channels. Those are turned down while the centre has sound, and are heard where it has none.
  /// It leaves only the mix.
  void around_centre(Tracks& channels, std::size_t centre, int rate);

 private:
  // Running sums that compare a channel with the mix of those before it.
  struct Phase {
    double product = 0;
    double mix_energy = 0;
    double channel_energy = 0;
  };

  std::vector<Phase> phases_;
  double centre_power_ = 0;  // These two are of the last quarter of a second.
  double others_power_ = 0;
};

}  // namespace pinna::audio
