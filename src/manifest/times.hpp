// The time range that a manifest row selects from its audio file.
#pragma once

#include "audio/file_part.hpp"
#include "manifest/fields.hpp"

namespace pinna::manifest {

/// Sets the row's offset and duration. With `decimal_comma`, "1,250" means 1.25; otherwise it is
/// rejected as ambiguous.
void read_times(const Fields& fields, bool decimal_comma, std::optional<bool> use_start_end,
                ManifestRow& row);

inline audio::FilePart part_of(const ManifestRow& row) {
  return {row.path, row.offset, row.duration, true, row.may_be_cut};
}

}  // namespace pinna::manifest
