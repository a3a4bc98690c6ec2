#pragma once

#include <span>

#include "pinna/manifest.hpp"

namespace pinna::scoring {

/// For each row, its result or null. They are matched by a batch's key, or else by the id, by the
/// file and offset, or by a file name that is unique on both sides.
std::vector<const ManifestRow*> match_results(std::span<const ManifestRow> rows,
                                              std::span<const ManifestRow> results);

}  // namespace pinna::scoring
