#pragma once

#include <vector>

#include "audio/source.hpp"

namespace pinna::audio {

/// The mean of a live stream's channels, which cannot wait for what follows. A channel in opposite
/// phase would cancel the others, so it is turned round for as long as it is so.
class Downmix {
 public:
  void into_first(Tracks& channels, int rate);

 private:
  // Compare a channel with the mix of those before it, over the last quarter of a second.
  struct Phase {
    double product = 0;
    double power = 0;
  };

  std::vector<Phase> phases_;
};

}  // namespace pinna::audio
