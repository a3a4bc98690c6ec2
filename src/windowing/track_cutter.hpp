#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "vad/detector.hpp"
#include "windowing/planner.hpp"
#include "windowing/speech_gate.hpp"

namespace pinna::windowing {

/// One track's way from samples to excerpts: detector, gate and planner. The excerpts do not depend
/// on the sizes in which the samples come.
class TrackCutter {
 public:
  /// Only a model that writes words can judge what the detector is in doubt of.
  enum class Keeps { speech, doubtful_sound };

  /// Without a `vad_threshold`, every sample is kept. With `helpers`, `push` stays a few seconds
  /// behind, so that they can work meanwhile.
  TrackCutter(std::size_t longest, std::optional<double> vad_threshold, TaskPool* helpers = nullptr,
              Keeps keeps = Keeps::doubtful_sound);

  std::vector<Excerpt> push(std::span<const float> samples);
  /// For when no more samples are at hand. It leaves so many of the detector's blocks waiting.
  std::vector<Excerpt> catch_up(std::size_t leaving = 0);
  std::vector<Excerpt> finish();
  std::optional<Excerpt> pass_silence() { return planner_.pass_silence(); }

 private:
  struct Block {
    std::vector<float> samples;
    bool is_detected;
  };

  void close_block();
  void take_blocks(std::size_t leaving);
  void plan(Frame frame);
  void drain_gate();

  bool detects_;
  Keeps keeps_;
  double threshold_;
  vad::Detector detector_;
  SpeechGate gate_;
  Planner planner_;
  std::vector<float> block_;
  std::deque<Block> waiting_;  // For the detector.
  std::size_t silent_blocks_ = 0;
  std::int64_t position_ = 0;
  std::vector<Excerpt> ready_;
};

}  // namespace pinna::windowing
