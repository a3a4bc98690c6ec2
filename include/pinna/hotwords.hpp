#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pinna/export.hpp"

namespace pinna {

/// Reads a list for `TranscribeOptions::hotwords`: UTF-8, up to 4 MiB, a word or phrase a line.
/// Blank lines and lines that start with # are passed over. Throws `io` if the file cannot be read,
/// and `invalid_argument`, naming the line, if it is no such list.
PINNA_API std::vector<std::string> read_hotwords(const std::filesystem::path& path);

}  // namespace pinna
