#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>

#include "windowing/excerpt.hpp"
#include "windowing/speech_gate.hpp"

namespace pinna::windowing {

/// Packs the kept frames of one track into windows that are cut in pauses. Its excerpts adjoin,
/// and it holds little more than one window.
class Planner {
 public:
  explicit Planner(std::size_t longest) : longest_(longest) {}

  /// Each may complete an excerpt. Call `finish` until it gives none.
  std::optional<Excerpt> push(Frame frame);
  std::optional<Excerpt> finish();
  /// Accounts for what has been read, if none of it is held for a window.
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

/// False for audio that is too short or too flat to hold speech; a model would invent some.
bool may_hold_speech(std::span<const float> samples, const inference::WindowLimits& limits);

}  // namespace pinna::windowing
