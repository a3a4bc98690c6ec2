#pragma once

#include <span>
#include <vector>

#include "vad/silero.hpp"

namespace pinna::vad {

/// Silero behind a gain control, since it misses speech that is very quiet.
class Detector {
 public:
  /// The gain is set for this many samples at a time.
  static constexpr std::size_t kBlockSamples = 32 * kFrameSamples;

  /// The probability of speech in each frame of the next block. Only the last may be shorter.
  std::vector<float> operator()(std::span<const float> block);

 private:
  Silero silero_;
  float envelope_ = 0;
};

}  // namespace pinna::vad
