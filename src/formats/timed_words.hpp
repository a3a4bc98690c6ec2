#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::formats {

inline std::int64_t milliseconds(double seconds) {
  return std::llround(seconds * 1000);
}

inline bool has_channels(const Transcript& transcript) {
  return std::ranges::any_of(transcript.segments, &Segment::channel);
}

inline std::string channel_label(int channel) {
  return channel == 0 ? "" : '[' + std::to_string(channel) + "] ";
}

/// A word as the subtitle and CTM writers need it. Times are in milliseconds.
struct TimedWord {
  std::string text;
  int width = 0;
  bool after_space = true;
  bool starts_segment = false;
  bool starts_line = false;  ///< In the user's own text.
  int channel = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::optional<double> probability = {};  ///< Empty if the times are estimated.
  std::string speaker = {};
  std::string_view language = {};  ///< Its segment's own, which is mostly empty.
  std::size_t layer = 0;  ///< Above 0 if its segment overlaps an earlier one on the channel.
};

/// Returns all words in segment order. A segment without word times is split into words, and its
/// duration is divided evenly among its characters.
std::vector<TimedWord> timed_words(const Transcript& transcript);

}  // namespace pinna::formats
