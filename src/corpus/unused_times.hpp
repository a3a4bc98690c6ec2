// A job of version 1 left a manifest's start and end aside unless it was told otherwise, and its
// keys depend on that. It goes on in that way only while that gives the right results.
#pragma once

#include "corpus/arrangement.hpp"

namespace pinna::corpus {

/// Whether the job has to go on without those times. Throws `invalid_argument` if one of its
/// results is of a whole file, and the row names only a part. It reads no recording.
bool keeps_times_unused(const BatchOptions& options, const ResultIndex& results);

}  // namespace pinna::corpus
