#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace pinna::windowing {

/// 32 ms of a recording, or less at its end.
struct Frame {
  std::int64_t begin = 0;
  std::span<const float> samples;
  std::shared_ptr<const std::vector<float>> block = {};  ///< Holds `samples`.
  float probability = 1;                                 ///< The VAD's speech probability.
  float second_opinion = 0;  ///< The speech probability from a freshly reset VAD state.
  bool speech = false;
  bool is_doubtful = false;  ///< Only the second opinion marks the frame as speech.
  bool kept = true;          ///< Speech or its margin.

  [[nodiscard]] std::int64_t end() const { return begin + std::ssize(samples); }
};

/// Decides which frames are speech and which to keep, with a delay of two seconds. Frames that the
/// VAD rejects get a second pass, which applies a lower threshold to the second opinion.
class SpeechGate {
 public:
  /// The frames kept before and after speech: 0.4 s.
  static constexpr std::int64_t kMargin = 13;

  explicit SpeechGate(double threshold);

  void push(Frame frame);
  void finish();

  /// The next frame, once it is decided.
  std::optional<Frame> pop() { return second_.pop(); }

 private:
  struct Pass {
    void push(Frame frame, float probability);
    std::optional<Frame> pop();

    double threshold;
    bool is_second = false;
    std::deque<Frame> frames = {};
    std::int64_t run = 0;  // The number of latest frames that are above the hysteresis threshold.
    bool run_is_speech = false;
    std::int64_t since_speech = kMargin + 1;
    bool finished = false;
  };

  void pass_on();

  Pass first_;
  Pass second_;
};

}  // namespace pinna::windowing
