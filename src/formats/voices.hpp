#pragma once

#include <vector>

#include "formats/breaks.hpp"

namespace pinna::formats {

/// Returns a transcript's units in the order in which they are shown. Where two voices speak at
/// once, they take turns at their best breaks, so the units' times may go backwards.
std::vector<Unit> units_in_turn(const Transcript& transcript);

}  // namespace pinna::formats
