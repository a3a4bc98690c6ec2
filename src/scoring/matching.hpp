#pragma once

#include <span>

#include "pinna/manifest.hpp"

namespace pinna::scoring {

/// Returns each reference row's result, or null. Rows are matched by a corpus job's row key, or
/// else by ID, by file and offset, or by a file name that is unique on both sides.
std::vector<const ManifestRow*> match_results(std::span<const ManifestRow> rows,
                                              std::span<const ManifestRow> results);

}  // namespace pinna::scoring
