#pragma once

#include <span>

#include "formats/cues.hpp"

namespace pinna::formats {

SubtitleFaults faults_of(std::span<const Cue> cues, const SubtitleOptions& limits);

}  // namespace pinna::formats
