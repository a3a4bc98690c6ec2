#pragma once

#include "pinna/transcript.hpp"

namespace pinna::aligning {

/// Lengthens a segment that is too short for its text to be said, by hurrying the words of its
/// neighbours. Either may be null. Returns false if they have far too little time to spare.
bool make_room(Segment& segment, Segment* before, Segment* after);

}  // namespace pinna::aligning
