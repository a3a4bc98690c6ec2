// The named fields of a manifest row, from a JSON object or a table's columns.
#pragma once

#include <string_view>

#include "base/json.hpp"
#include "pinna/manifest.hpp"

namespace pinna::manifest {

using Fields = nlohmann::ordered_json;

/// Whether a column of this name holds the audio file's path.
bool is_audio_column(std::string_view name);
/// All accepted names of the audio column, for error messages.
std::string audio_names();

/// Fills `row` from the fields that Pinna recognises. With `decimal_comma`, "1,250" means 1.25;
/// otherwise it is rejected as ambiguous.
void read_fields(const Fields& fields, bool decimal_comma, const ManifestOptions& options,
                 ManifestRow& row);

/// The first 60 bytes of a value's JSON, for error messages.
std::string quoted(const Fields& value);

/// Parses a line as a JSON object. Throws `invalid_argument` with the cause.
Fields parse_object(std::string_view line);

}  // namespace pinna::manifest
