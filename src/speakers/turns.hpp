#pragma once

#include "pinna/transcript.hpp"

namespace pinna::speakers {

/// Joins stretches of speech, in any order, into turns that are sorted by their starts. A short
/// pause does not end a turn, unless another speaker of the channel talks in it.
std::vector<Turn> joined(std::vector<Turn> pieces);

}  // namespace pinna::speakers
