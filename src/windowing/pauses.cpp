#include "windowing/pauses.hpp"

#include <algorithm>
#include <cmath>

#include "base/lanes.hpp"

namespace pinna::windowing {

// The RMS is taken about the mean, so that a DC offset does not affect it.
Activity::Activity(std::span<const float> samples, double speech_probability)
    : probability(speech_probability) {
  const auto count = static_cast<float>(samples.size());
  const float mean = sum_in_lanes(samples.size(), [&](auto i) { return samples[i]; }) / count;
  const auto square = [&](auto i) { return (samples[i] - mean) * (samples[i] - mean); };
  loudness = std::sqrt(sum_in_lanes(samples.size(), square) / count);
}

std::vector<double> cut_costs(std::span<const Activity> frames) {
  // Frames on each side of a cut. This exceeds a stop consonant's closure, so the cheapest cut lies
  // between words, and a long pause beats a short one.
  constexpr std::size_t kContextFrames = 10;
  double mean_loudness = 0;
  for (const Activity& frame : frames)
    mean_loudness += frame.loudness / static_cast<double>(frames.size());
  std::vector<double> activities(frames.size());
  std::ranges::transform(frames, activities.begin(), [&](const Activity& frame) {
    return (frame.probability +
            (frame.loudness < mean_loudness ? frame.loudness / mean_loudness : 1)) /
           2;
  });
  const auto activity = [&](std::size_t at) { return activities[std::min(at, frames.size() - 1)]; };
  std::vector<double> costs(frames.size());
  for (std::size_t cut = 0; cut < costs.size(); ++cut) {
    for (std::size_t i = 0; i < kContextFrames; ++i) {
      costs[cut] += (activity(cut - std::min(cut, i + 1)) + activity(cut + i)) *
                    static_cast<double>(kContextFrames - i) /
                    (kContextFrames * (kContextFrames + 1));
    }
  }
  return costs;
}

}  // namespace pinna::windowing
