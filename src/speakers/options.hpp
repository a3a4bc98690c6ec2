#pragma once

#include <memory>

#include "pinna/options.hpp"
#include "speakers/voice.hpp"

namespace pinna::speakers {

inline constexpr std::size_t kMaxSpeakers = 50;

/// A job's diarisation options: the range of the speaker count, and the known speakers.
struct DiarizationOptions {
  std::size_t min_speakers = 1;
  std::size_t max_speakers = kMaxSpeakers;
  std::vector<Speaker> known = {};
  Traits traits = {};
};

/// Returns null unless the option `speakers` is set. Throws `invalid_argument` for bad options.
std::shared_ptr<const DiarizationOptions> diarization_options(const TranscribeOptions& options,
                                                              const Traits& traits);

}  // namespace pinna::speakers
