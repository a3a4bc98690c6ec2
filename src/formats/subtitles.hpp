#pragma once

#include <string>

#include "pinna/formats.hpp"

namespace pinna::formats {

/// `number` is that of the cue before, and becomes that of the last.
std::string to_srt(const Transcript& transcript, const SubtitleOptions& limits,
                   std::size_t& number);
std::string to_vtt(const Transcript& transcript, const SubtitleOptions& limits);

}  // namespace pinna::formats
