#include "windowing/track_cutter.hpp"

#include <algorithm>
#include <utility>

namespace pinna::windowing {

TrackCutter::TrackCutter(std::size_t longest, std::optional<double> vad_threshold,
                         TaskPool* helpers, Keeps keeps)
    : detects_(vad_threshold.has_value()),
      keeps_(keeps),
      threshold_(vad_threshold.value_or(0)),
      detector_(helpers),
      gate_(threshold_),
      planner_(longest) {}

std::vector<Excerpt> TrackCutter::push(std::span<const float> samples) {
  while (!samples.empty()) {
    const auto part =
        samples.first(std::min(samples.size(), vad::Detector::kBlockSamples - block_.size()));
    block_.insert(block_.end(), part.begin(), part.end());
    samples = samples.subspan(part.size());
    if (block_.size() == vad::Detector::kBlockSamples) close_block();
    take_blocks(detects_ ? detector_.lead() : 0);
  }
  return std::exchange(ready_, {});
}

std::vector<Excerpt> TrackCutter::catch_up(std::size_t leaving) {
  take_blocks(leaving);
  return std::exchange(ready_, {});
}

std::vector<Excerpt> TrackCutter::finish() {
  if (!block_.empty()) close_block();
  take_blocks(0);
  gate_.finish();
  drain_gate();
  while (auto excerpt = planner_.finish()) ready_.push_back(std::move(*excerpt));
  return std::exchange(ready_, {});
}

// Once digital silence has settled the VAD's state, further silent blocks skip the VAD.
void TrackCutter::close_block() {
  constexpr std::size_t kSettling = 4;
  const bool is_silent = std::ranges::all_of(block_, [](float sample) { return sample == 0; });
  silent_blocks_ = is_silent ? silent_blocks_ + 1 : 0;
  const bool is_detected = detects_ && silent_blocks_ <= kSettling;
  if (is_detected) detector_.push(block_);
  waiting_.push_back({std::exchange(block_, {}), is_detected});
  block_.reserve(vad::Detector::kBlockSamples);
}

void TrackCutter::take_blocks(std::size_t leaving) {
  for (; waiting_.size() > leaving; waiting_.pop_front()) {
    const std::span<const float> block = waiting_.front().samples;
    std::vector<float> probabilities(vad::Detector::kBlockSamples / vad::kFrameSamples);
    std::vector<float> second_opinion = probabilities;
    if (waiting_.front().is_detected) {
      probabilities = detector_.pop();
      if (keeps_ == Keeps::doubtful_sound && std::ranges::min(probabilities) < threshold_) {
        second_opinion = detector_.second_opinion();
      }
    }
    for (std::size_t first = 0; first < block.size(); first += vad::kFrameSamples) {
      const auto part = block.subspan(first, std::min(vad::kFrameSamples, block.size() - first));
      Frame frame{.begin = position_, .samples = {part.begin(), part.end()}};
      position_ = frame.end();
      if (detects_) {
        frame.probability = probabilities[first / vad::kFrameSamples];
        frame.second_opinion = second_opinion[first / vad::kFrameSamples];
        gate_.push(std::move(frame));
        drain_gate();
      } else {
        plan(std::move(frame));
      }
    }
  }
}

void TrackCutter::drain_gate() {
  while (auto frame = gate_.pop()) plan(std::move(*frame));
}

void TrackCutter::plan(Frame frame) {
  if (auto excerpt = planner_.push(std::move(frame))) ready_.push_back(std::move(*excerpt));
}

}  // namespace pinna::windowing
