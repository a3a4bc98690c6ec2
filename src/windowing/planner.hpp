#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>

#include "windowing/excerpt.hpp"
#include "windowing/speech_gate.hpp"

namespace pinna::windowing {

/// Packs the kept frames of one track into windows that are cut at pauses. The excerpts are
/// contiguous, and little more than one window is buffered.
class Planner {
 public:
  explicit Planner(std::size_t longest) : longest_(longest) {}

  /// `push` and `finish` may each complete an excerpt. Call `finish` until it returns nullopt.
  std::optional<Excerpt> push(Frame frame);
  std::optional<Excerpt> finish();
  /// Returns the audio read so far as an excerpt without speech, unless frames are buffered.
  std::optional<Excerpt> pass_silence();

 private:
  Excerpt cut();
  Excerpt take(std::size_t count);

  std::size_t longest_;
  std::deque<Frame> frames_;
  std::size_t held_ = 0;  // Samples.
  std::int64_t planned_ = 0;
  std::int64_t read_ = 0;
};

/// False for audio that is too short or too flat to hold speech, on which a model would
/// hallucinate.
bool may_hold_speech(std::span<const float> samples, const inference::WindowLimits& limits);

}  // namespace pinna::windowing
