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

/// The start of a value, for a message.
std::string quoted(const Fields& value);

/// A line's JSON object. Throws `invalid_argument` with the cause.
Fields parse_object(std::string_view line);

}  // namespace pinna::manifest
