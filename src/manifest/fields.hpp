#pragma once

#include <string_view>

#include "base/json.hpp"
#include "pinna/manifest.hpp"

namespace pinna::manifest {

using Fields = nlohmann::ordered_json;

/// Whether a column of this name holds the audio file's path.
bool names_audio(std::string_view name);
/// All such names, for messages.
std::string audio_names();

/// Takes what Pinna understands of a row's fields. With `decimal_comma`, "1,250" is not ambiguous.
void read_fields(const Fields& fields, bool decimal_comma, const ManifestOptions& options,
                 ManifestRow& row);

/// Whether it has a start or an end, but no offset.
bool has_unused_times(const ManifestRow& row);
/// Makes those two the row's offset and duration.
void read_start_end(const Fields& fields, bool decimal_comma, ManifestRow& row);

/// A line's JSON object. Throws `invalid_argument` with the cause.
Fields parse_object(std::string_view line);

}  // namespace pinna::manifest
