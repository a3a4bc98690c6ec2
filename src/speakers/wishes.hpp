#pragma once

#include <memory>

#include "pinna/options.hpp"
#include "speakers/voice.hpp"

namespace pinna::speakers {

inline constexpr std::size_t kMostSpeakers = 50;

/// What a job asks to be told of its speakers.
struct Wishes {
  std::size_t fewest = 1;
  std::size_t most = kMostSpeakers;
  std::vector<Speaker> known = {};
  Traits traits = {};
};

/// Null without the option `speakers`. Throws `invalid_argument`.
std::shared_ptr<const Wishes> read_wishes(const TranscribeOptions& options, const Traits& traits);

}  // namespace pinna::speakers
