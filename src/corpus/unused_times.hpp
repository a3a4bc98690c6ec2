// Version 1 jobs ignored a manifest's start and end fields by default, and their keys depend on
// that. Such a job resumes in the same way, but only while that gives correct results.
#pragma once

#include "corpus/arrangement.hpp"

namespace pinna::corpus {

/// Whether the job must keep ignoring start and end. Throws `invalid_argument` if a stored result
/// covers a whole file but its row selects only a part. Reads no audio.
bool must_ignore_start_end(const BatchOptions& options, const ResultIndex& results);

}  // namespace pinna::corpus
