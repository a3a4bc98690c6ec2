#pragma once

#include <vector>

#include "audio/source.hpp"

namespace pinna::audio {

/// The mean of a stream's channels, a block at a time. A channel that is wired in opposite phase
/// would cancel the others, so it is turned round first.
class Downmix {
 public:
  void into_first(Tracks& channels);

 private:
  // Running sums that compare a channel with the mix of those before it.
  struct Phase {
    double product = 0;
    double mix_energy = 0;
    double channel_energy = 0;
  };

  std::vector<Phase> phases_;
};

}  // namespace pinna::audio
