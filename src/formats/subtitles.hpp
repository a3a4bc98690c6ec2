#pragma once

#include <string>
#include <string_view>

#include "formats/cues.hpp"

namespace pinna::formats {

constexpr std::string_view kVttHeader = "WEBVTT\n\n";

/// `number` cues have been written before these.
std::string srt_cues(std::vector<Cue> cues, std::size_t number = 0);
std::string vtt_cues(std::vector<Cue> cues);

}  // namespace pinna::formats
