#pragma once

#include <string>

#include "base/file.hpp"

namespace pinna::hub {

/// Verifies a file against the hub's hash: SHA-256 for a large file, git's blob SHA-1 otherwise.
bool has_hash(const File& file, const std::string& hash);

}  // namespace pinna::hub
