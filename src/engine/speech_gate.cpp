#include "engine/speech_gate.hpp"

#include <algorithm>
#include <ranges>

#include "vad/detector.hpp"

namespace pinna::engine {
namespace {

// How far back a frame that reaches the threshold makes speech of the doubtful ones before it.
constexpr std::int64_t kLookBack = 16;

}  // namespace

void SpeechGate::push(Frame frame) {
  const float probability = frame.probability;
  frames_.push_back(std::move(frame));
  run_ = probability >= vad::kHold * threshold_ ? run_ + 1 : 0;
  run_is_speech_ = run_ > 0 && (run_is_speech_ || probability >= threshold_);
  if (run_is_speech_ && run_ >= vad::kShortestRun) {
    std::for_each_n(frames_.rbegin(), std::min(run_, kLookBack),
                    [](Frame& recent) { recent.speech = true; });
  }
}

std::optional<Frame> SpeechGate::pop() {
  if (std::ssize(frames_) <= (finished_ ? 0 : kMargin + kLookBack)) return std::nullopt;
  const bool speech_is_near =
      std::ranges::any_of(frames_ | std::views::take(kMargin + 1), &Frame::speech);
  Frame frame = std::move(frames_.front());
  frames_.pop_front();
  since_speech_ = frame.speech ? 0 : since_speech_ + 1;
  frame.kept = speech_is_near || since_speech_ <= kMargin;
  return frame;
}

}  // namespace pinna::engine
