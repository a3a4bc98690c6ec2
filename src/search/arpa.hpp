#pragma once

#include <filesystem>

#include "search/ngram_model.hpp"

namespace pinna::search {

/// Reads an ARPA file, plain or gzipped. Damage is a `bad_model` error that names the line.
NgramModel read_arpa(const std::filesystem::path& path);

}  // namespace pinna::search
