#pragma once

#include <optional>
#include <vector>

#include "windowing/planner.hpp"
#include "windowing/speech_gate.hpp"
#include "windowing/track_detector.hpp"

namespace pinna::windowing {

/// Turns one track's blocks into excerpts, through the speech gate and the planner.
class TrackCutter {
 public:
  /// Without a `vad_threshold`, every sample is kept.
  TrackCutter(std::size_t longest, std::optional<double> vad_threshold)
      : gate_(vad_threshold.value_or(0)), planner_(longest) {}

  std::vector<Excerpt> push(DetectedBlock block);
  std::vector<Excerpt> finish();
  std::optional<Excerpt> pass_silence() { return planner_.pass_silence(); }

 private:
  void plan(Frame frame);
  void drain_gate();

  SpeechGate gate_;
  Planner planner_;
  std::int64_t position_ = 0;
  std::vector<Excerpt> ready_;
};

}  // namespace pinna::windowing
