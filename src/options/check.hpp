#pragma once

#include "pinna/options.hpp"

namespace pinna::options {

/// The maximum batch size and thread count.
inline constexpr int kLargestCount = 1024;

/// Both throw `invalid_argument` for options that are invalid with any model.
void check(const ModelOptions& options);
void check(const TranscribeOptions& options);

/// Throws `invalid_argument` if an option that affects only the text is set.
void check_for_diarization_only(const TranscribeOptions& options);

}  // namespace pinna::options
