#include "vad/detector.hpp"

#include <algorithm>
#include <cmath>

#include "base/lanes.hpp"
#include "kernels/buffer.hpp"

namespace pinna::vad {
namespace {

// Silero works well from this peak level up, so louder audio is not amplified.
constexpr float kMinPeak = 0.1F;
constexpr float kMaxGain = 300;
// The envelope falls 10 dB a step: soon enough for a quiet reply, but not between words.
constexpr float kRelease = 0.3F;
constexpr std::size_t kStepSamples = 8 * kFrameSamples;

// The peak of |sample - offset|. Independent lanes let the compiler vectorise the loop.
float peak_about(float offset, std::span<const float> samples) {
  std::array<float, 16> peaks{};
  const auto take = [&](std::span<const float> some) {
    for (std::size_t i = 0; i < some.size(); ++i)
      peaks[i] = std::max(peaks[i], std::abs(some[i] - offset));
  };
  for (; samples.size() >= peaks.size(); samples = samples.subspan(peaks.size())) {
    take(samples.first(peaks.size()));
  }
  take(samples);
  return std::ranges::max(peaks);
}

}  // namespace

void Detector::push(std::span<const float> block) {
  const float offset = sum_in_lanes(block.size(), [&](auto i) { return block[i]; }) /
                       static_cast<float>(block.size());
  std::vector<float> levelled(kContextSamples + kernels::round_up(block.size(), kFrameSamples));
  auto next = std::ranges::copy(context_, levelled.begin()).out;
  for (std::size_t first = 0; first < block.size(); first += kStepSamples) {
    const auto step = block.subspan(first, std::min(kStepSamples, block.size() - first));
    envelope_ = std::max(envelope_ * kRelease, peak_about(offset, step));
    const float gain = envelope_ > 1
                           ? 1 / envelope_
                           : std::max(1.0F, kMinPeak / std::max(envelope_, kMinPeak / kMaxGain));
    next = std::ranges::transform(step, next, [&](float sample) {
             return (sample - offset) * gain;
           }).out;
  }
  std::ranges::copy(std::span(levelled).last(kContextSamples), context_.begin());
  features_.emplace_back(
      std::async(std::launch::deferred, [isa = silero_.isa(), samples = std::move(levelled)] {
        return silero_features(isa, samples);
      }));
  if (helpers_ != nullptr) helpers_->run([features = features_.back()] { features.wait(); });
}

// The helpers start with the oldest block, so a waiting caller computes blocks from the newest.
Detector::Probabilities Detector::pop() {
  const auto is_done = [](const auto& features) {
    return features.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  for (auto newest = features_.rbegin(); !is_done(features_.front()); ++newest) newest->wait();
  states_[1] = {};
  auto all = silero_(features_.front().get(), states_);
  features_.pop_front();
  return {std::move(all[0]), std::move(all[1])};
}

void Detector::adopt_new_state() {
  if (states_.size() > 2) states_.front() = states_.back();
  states_.resize(2);
}

}  // namespace pinna::vad
