#pragma once

#include "pinna/options.hpp"

namespace pinna::options {

/// The limit of batch sizes and thread counts.
inline constexpr int kLargestCount = 1024;

/// Both throw `invalid_argument` for what no model could honour.
void check(const ModelOptions& options);
void check(const TranscribeOptions& options);

/// Refuses those that bear only on the words.
void check_for_speakers_alone(const TranscribeOptions& options);

}  // namespace pinna::options
