#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/planner.hpp"
#include "engine/speech_gate.hpp"
#include "vad/detector.hpp"

namespace pinna::engine {

/// One track's way from samples to excerpts: detector, gate and planner. The excerpts do not depend
/// on the sizes in which the samples come.
class TrackCutter {
 public:
  /// Without a `vad_threshold`, every sample is kept.
  TrackCutter(std::size_t longest, std::optional<double> vad_threshold);

  std::vector<Excerpt> push(std::span<const float> samples);
  std::vector<Excerpt> finish();

 private:
  void take_block();
  void plan(Frame frame);
  void drain_gate();

  bool detects_;
  vad::Detector detector_;
  SpeechGate gate_;
  Planner planner_;
  std::vector<float> block_;
  std::int64_t position_ = 0;
  std::vector<Excerpt> ready_;
};

}  // namespace pinna::engine
