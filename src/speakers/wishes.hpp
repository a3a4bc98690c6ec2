#pragma once

#include <memory>

#include "pinna/options.hpp"
#include "speakers/voice.hpp"

namespace pinna::speakers {

inline constexpr std::size_t kMostSpeakers = 50;

/// A job's diarisation options: the range of the speaker count, and the known speakers.
struct Wishes {
  std::size_t fewest = 1;
  std::size_t most = kMostSpeakers;
  std::vector<Speaker> known = {};
  Traits traits = {};
};

/// Returns null unless the option `speakers` is set. Throws `invalid_argument` for bad options.
std::shared_ptr<const Wishes> read_wishes(const TranscribeOptions& options, const Traits& traits);

}  // namespace pinna::speakers
