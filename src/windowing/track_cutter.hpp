#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "vad/detector.hpp"
#include "windowing/planner.hpp"
#include "windowing/speech_gate.hpp"

namespace pinna::windowing {

/// Turns one track's samples into excerpts, through the VAD, the speech gate and the planner. The
/// excerpts do not depend on how the input is chunked.
class TrackCutter {
 public:
  /// Doubtful sound is kept only for transcription, since only a speech model can judge it.
  enum class Keeps { speech, doubtful_sound };

  /// Without a `vad_threshold`, every sample is kept. With `helpers`, `push` lags by a few seconds,
  /// so that the helper threads can work in parallel.
  TrackCutter(std::size_t longest, std::optional<double> vad_threshold, TaskPool* helpers = nullptr,
              Keeps keeps = Keeps::doubtful_sound);

  std::vector<Excerpt> push(std::span<const float> samples);
  /// Processes all but `leaving` of the VAD's queued blocks. Call when no samples are available.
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
  std::deque<Block> waiting_;  // Blocks that await the detector's results.
  std::size_t silent_blocks_ = 0;
  std::int64_t position_ = 0;
  std::vector<Excerpt> ready_;
};

}  // namespace pinna::windowing
