#include "windowing/speech_gate.hpp"

#include <algorithm>
#include <ranges>

#include "vad/detector.hpp"

namespace pinna::windowing {
namespace {

// In frames: how far back a run above the hysteresis threshold is marked once it counts as speech.
constexpr std::int64_t kLookBack = 16;
// The second pass's threshold, as a fraction of the first. Steady noise stays below it.
constexpr double kSecondPassRatio = 0.4;

}  // namespace

SpeechGate::SpeechGate(double threshold)
    : first_{threshold}, second_{kSecondPassRatio * threshold, true} {}

void SpeechGate::push(Frame frame) {
  const float probability = frame.probability;
  first_.push(std::move(frame), probability);
  pass_on();
}

void SpeechGate::finish() {
  first_.finished = second_.finished = true;
  pass_on();
}

void SpeechGate::pass_on() {
  while (auto frame = first_.pop()) {
    const float probability = frame->kept ? 0 : frame->second_opinion;
    second_.push(std::move(*frame), probability);
  }
}

void SpeechGate::Pass::push(Frame frame, float probability) {
  frames.push_back(std::move(frame));
  run = probability > vad::kHysteresis * threshold ? run + 1 : 0;
  run_is_speech = run > 0 && (run_is_speech || probability >= threshold);
  if (!run_is_speech || run < vad::kMinSpeechFrames) return;
  for (Frame& recent : frames | std::views::reverse | std::views::take(std::min(run, kLookBack))) {
    recent.speech = true;
    recent.is_doubtful = is_second;
    if (is_second) recent.probability = recent.second_opinion;
  }
}

std::optional<Frame> SpeechGate::Pass::pop() {
  if (std::ssize(frames) <= (finished ? 0 : kMargin + kLookBack)) return std::nullopt;
  const bool speech_is_near =
      std::ranges::any_of(frames | std::views::take(kMargin + 1), &Frame::speech);
  Frame frame = std::move(frames.front());
  frames.pop_front();
  since_speech = frame.speech ? 0 : since_speech + 1;
  frame.kept = speech_is_near || since_speech <= kMargin;
  return frame;
}

}  // namespace pinna::windowing
