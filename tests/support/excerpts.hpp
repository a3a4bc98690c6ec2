#pragma once

#include <algorithm>
#include <span>

#include "audio/source.hpp"
#include "windowing/track_cutter.hpp"

namespace pinna::test {

/// One track through the VAD, if there is a threshold, and the cutter.
inline std::vector<windowing::Excerpt> cut_track(std::span<const float> samples,
                                                 std::optional<double> threshold) {
  windowing::TrackDetector detector(threshold.has_value());
  windowing::TrackCutter cutter(std::size_t{30} * audio::kSampleRate, threshold);
  std::vector<windowing::Excerpt> all;
  while (!samples.empty()) {
    const auto block = samples.first(std::min(samples.size(), windowing::kBlockSamples));
    samples = samples.subspan(block.size());
    detector.push({block.begin(), block.end()});
    std::ranges::move(cutter.push(detector.pop()), std::back_inserter(all));
  }
  std::ranges::move(cutter.finish(), std::back_inserter(all));
  return all;
}

}  // namespace pinna::test
