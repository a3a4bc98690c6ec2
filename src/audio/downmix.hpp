#pragma once

#include <vector>

#include "audio/source.hpp"

namespace pinna::audio {

/// Averages a live stream's channels without look-ahead. A channel in opposite phase would cancel
/// the others, so it is inverted for as long as that lasts.
class Downmix {
 public:
  void into_first(Tracks& channels, int rate);

 private:
  // Running sums that correlate a channel with the mix of earlier ones, over about 0.25 s.
  struct Phase {
    double product = 0;
    double power = 0;
  };

  std::vector<Phase> phases_;
};

}  // namespace pinna::audio
