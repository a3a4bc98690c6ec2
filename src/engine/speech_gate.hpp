#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace pinna::engine {

/// 32 ms of a recording, or less at its end.
struct Frame {
  std::int64_t begin = 0;
  std::vector<float> samples;
  float probability = 1;  ///< Of speech.
  bool speech = false;
  bool kept = true;  ///< Speech or its margin.

  [[nodiscard]] std::int64_t end() const { return begin + std::ssize(samples); }
};

/// Decides which frames are speech and which to keep, a second behind the newest.
class SpeechGate {
 public:
  /// In frames: what is kept before and after speech, 0.4 s.
  static constexpr std::int64_t kMargin = 13;

  explicit SpeechGate(double threshold) : threshold_(threshold) {}

  void push(Frame frame);
  void finish() { finished_ = true; }

  /// The next frame, once it is decided.
  std::optional<Frame> pop();

 private:
  double threshold_;
  std::deque<Frame> frames_;
  std::int64_t run_ = 0;  // How many of the newest frames are likely enough to be part of speech.
  bool run_is_speech_ = false;
  std::int64_t since_speech_ = kMargin + 1;
  bool finished_ = false;
};

}  // namespace pinna::engine
