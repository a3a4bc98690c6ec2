// Keys leave out the folder that a corpus lies in, so that it can be moved. This tells a corpus
// that has moved from another one with the same names.

#pragma once

#include "corpus/arrangement.hpp"

namespace pinna::corpus {

/// A checksum of a file's size and of samples of its bytes. Empty if it cannot be read.
std::string audio_mark(const std::filesystem::path& file);

/// Where the manifest's relative paths start, in one spelling.
std::string origin_of(const BatchOptions& options);

/// Throws `invalid_argument` if a finished row's result is that of another file.
void check_same_recordings(const BatchOptions& options, const ResultIndex& results,
                           const Heartbeat& heartbeat);

}  // namespace pinna::corpus
