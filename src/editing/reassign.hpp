#pragma once

#include "pinna/transcript.hpp"

namespace pinna::editing {

/// Gives each segment's words and its part of the turns to the segment's speaker. A segment counts
/// as reassigned if its words have another speaker, or if no turn has its speaker's name.
void follow_speakers(Transcript& transcript);

/// Throws `invalid_argument` unless `name` is one line of text.
void check_name(std::string_view name);

}  // namespace pinna::editing
