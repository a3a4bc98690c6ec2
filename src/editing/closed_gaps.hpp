#pragma once

#include "pinna/transcript.hpp"

namespace pinna::editing {

/// Drops each warning that speech got no words, if the transcript no longer has its gap.
void forget_closed_gaps(Transcript& transcript);

}  // namespace pinna::editing
