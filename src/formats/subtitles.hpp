#pragma once

#include <string>

#include "pinna/formats.hpp"

namespace pinna::formats {

std::string to_srt(const Transcript& transcript, const SubtitleOptions& limits);
std::string to_vtt(const Transcript& transcript, const SubtitleOptions& limits);

}  // namespace pinna::formats
