#include "engine/track_cutter.hpp"

#include <algorithm>
#include <utility>

namespace pinna::engine {

TrackCutter::TrackCutter(std::size_t longest, std::optional<double> vad_threshold)
    : detects_(vad_threshold.has_value()), gate_(vad_threshold.value_or(0)), planner_(longest) {}

std::vector<Excerpt> TrackCutter::push(std::span<const float> samples) {
  while (!samples.empty()) {
    const auto part =
        samples.first(std::min(samples.size(), vad::Detector::kBlockSamples - block_.size()));
    block_.insert(block_.end(), part.begin(), part.end());
    samples = samples.subspan(part.size());
    if (block_.size() == vad::Detector::kBlockSamples) take_block();
  }
  return std::exchange(ready_, {});
}

std::vector<Excerpt> TrackCutter::finish() {
  if (!block_.empty()) take_block();
  gate_.finish();
  drain_gate();
  while (auto excerpt = planner_.finish()) ready_.push_back(std::move(*excerpt));
  return std::exchange(ready_, {});
}

void TrackCutter::take_block() {
  const std::vector<float> probabilities = detects_ ? detector_(block_) : std::vector<float>();
  for (std::size_t first = 0; first < block_.size(); first += vad::kFrameSamples) {
    const auto part =
        std::span(block_).subspan(first, std::min(vad::kFrameSamples, block_.size() - first));
    Frame frame{.begin = position_, .samples = {part.begin(), part.end()}};
    position_ = frame.end();
    if (detects_) {
      frame.probability = probabilities[first / vad::kFrameSamples];
      gate_.push(std::move(frame));
      drain_gate();
    } else {
      plan(std::move(frame));
    }
  }
  block_.clear();
}

void TrackCutter::drain_gate() {
  while (auto frame = gate_.pop()) plan(std::move(*frame));
}

void TrackCutter::plan(Frame frame) {
  if (auto excerpt = planner_.push(std::move(frame))) ready_.push_back(std::move(*excerpt));
}

}  // namespace pinna::engine
