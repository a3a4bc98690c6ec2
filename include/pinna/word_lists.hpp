#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pinna/export.hpp"

namespace pinna {

/// Reads a list for `TranscribeOptions::hotwords`: UTF-8, up to 4 MiB, one word or phrase a line.
/// Blank lines and lines that start with # are skipped. Throws `io` if the file cannot be read, and
/// `invalid_argument`, naming the line, if its content is invalid.
PINNA_API std::vector<std::string> read_hotwords(const std::filesystem::path& path);

/// Reads a list for `TranscribeOptions::replace`, with a rule on each line. Its limits and errors
/// are those of `read_hotwords`.
PINNA_API std::vector<std::string> read_spellings(const std::filesystem::path& path);

inline constexpr std::size_t kMostLexiconWords = 2'000'000;

/// Reads a list for `TranscribeOptions::lexicon`: UTF-8, plain or gzipped, with a word at the start
/// of each line. The rest of the line, such as a spelling or a count, is ignored. Throws the same
/// errors as `read_hotwords`.
PINNA_API std::vector<std::string> read_lexicon(const std::filesystem::path& path);

}  // namespace pinna
