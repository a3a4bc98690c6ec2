#pragma once

#include <span>
#include <vector>

namespace pinna::windowing {

/// The RMS level and the speech probability of a 32 ms frame, used to find pauses.
struct Activity {
  Activity(std::span<const float> samples, double speech_probability);

  double loudness = 0;
  double probability;
};

/// The cost of cutting before each frame: from 0 in a long, silent pause to 1 in loud speech.
std::vector<double> cut_costs(std::span<const Activity> frames);

}  // namespace pinna::windowing
