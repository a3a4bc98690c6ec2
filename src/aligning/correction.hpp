#pragma once

#include <string_view>

#include "pinna/transcript.hpp"

namespace pinna::aligning {

/// As `pinna::correct`.
Transcript corrected(const Transcript& stored, std::string_view edited);

}  // namespace pinna::aligning
