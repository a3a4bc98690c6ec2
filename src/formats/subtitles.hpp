#pragma once

#include <string>

#include "pinna/formats.hpp"

namespace pinna::formats {

/// Cues are numbered from `number` + 1, and `number` is updated to the last cue's number.
std::string to_srt(const Transcript& transcript, const SubtitleOptions& limits,
                   std::size_t& number);
std::string to_vtt(const Transcript& transcript, const SubtitleOptions& limits);

}  // namespace pinna::formats
