#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "vad/detector.hpp"

namespace pinna::windowing {

inline constexpr std::size_t kBlockSamples = vad::Detector::kBlockSamples;

/// The VAD's state restarts at each *section* of this many blocks, after warming up on the end of
/// the one before. A section's probabilities thus need only the `kLeadBlocks` before it.
inline constexpr std::int64_t kSectionBlocks = 128;
inline constexpr std::int64_t kLeadBlocks = 8;

/// A block of one track, with the probability of speech in each frame. Without a VAD it has none.
struct DetectedBlock {
  std::vector<float> samples;
  std::vector<float> probabilities = {};
  std::vector<float> second_opinion = {};

  friend bool operator==(const DetectedBlock&, const DetectedBlock&) = default;
};

/// Runs the VAD over one track's blocks.
class TrackDetector {
 public:
  /// Doubtful sound is kept only for transcription, since only a speech model can judge it.
  enum class Keeps { speech, doubtful_sound };

  /// Unless it `detects`, there is no VAD. `helpers` work on the blocks that wait to be popped.
  explicit TrackDetector(bool detects, Keeps keeps = Keeps::doubtful_sound,
                         TaskPool* helpers = nullptr, std::int64_t first_block = 0);

  /// Only the last block may be shorter than `kBlockSamples`.
  void push(std::vector<float> block);
  DetectedBlock pop();

 private:
  struct Waiting {
    std::vector<float> samples;
    bool is_detected;
  };

  bool detects_;
  Keeps keeps_;
  vad::Detector detector_;
  std::deque<Waiting> waiting_;
  std::int64_t next_block_;  // The number of the next one to be popped.
  std::size_t silent_blocks_;
};

}  // namespace pinna::windowing
