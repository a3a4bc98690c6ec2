#include "windowing/track_cutter.hpp"

#include <algorithm>
#include <utility>

namespace pinna::windowing {

std::vector<Excerpt> TrackCutter::push(DetectedBlock block) {
  const auto shared = std::make_shared<const std::vector<float>>(std::move(block.samples));
  const std::span samples(*shared);
  for (std::size_t first = 0; first < samples.size(); first += vad::kFrameSamples) {
    const auto part = samples.subspan(first, std::min(vad::kFrameSamples, samples.size() - first));
    Frame frame{.begin = position_, .samples = part, .block = shared};
    position_ = frame.end();
    if (block.probabilities.empty()) {
      plan(std::move(frame));
      continue;
    }
    frame.probability = block.probabilities[first / vad::kFrameSamples];
    frame.second_opinion = block.second_opinion[first / vad::kFrameSamples];
    gate_.push(std::move(frame));
    drain_gate();
  }
  return std::exchange(ready_, {});
}

std::vector<Excerpt> TrackCutter::finish() {
  gate_.finish();
  drain_gate();
  while (auto excerpt = planner_.finish()) ready_.push_back(std::move(*excerpt));
  return std::exchange(ready_, {});
}

void TrackCutter::drain_gate() {
  while (auto frame = gate_.pop()) plan(std::move(*frame));
}

void TrackCutter::plan(Frame frame) {
  if (auto excerpt = planner_.push(std::move(frame))) ready_.push_back(std::move(*excerpt));
}

}  // namespace pinna::windowing
