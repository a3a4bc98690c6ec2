#pragma once

#include <span>
#include <vector>

namespace pinna::windowing {

/// What is known of 32 ms of sound, to find pauses by.
struct Activity {
  Activity(std::span<const float> samples, double speech_probability);

  double loudness = 0;
  double probability;
};

/// For a cut before each frame: from 0 in a long, silent pause to 1 in loud speech.
std::vector<double> cut_costs(std::span<const Activity> frames);

}  // namespace pinna::windowing
