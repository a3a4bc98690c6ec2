#pragma once

#include <filesystem>

#include "search/ngram_model.hpp"

namespace pinna::search {

/// Reads a plain or gzipped ARPA file. If malformed, throws `bad_model` with the line number.
NgramModel read_arpa(const std::filesystem::path& path);

}  // namespace pinna::search
