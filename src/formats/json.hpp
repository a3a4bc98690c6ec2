#pragma once

#include <string>
#include <string_view>

#include "base/json.hpp"
#include "pinna/detection.hpp"
#include "pinna/error.hpp"
#include "pinna/live.hpp"

namespace pinna::formats {

using Json = nlohmann::ordered_json;

Json to_json(std::string_view file, const Transcript& transcript);
Json to_json(std::string_view file, const Detection& found);
Json to_json(std::string_view file, const Error& error);
/// Of words, or of a segment.
Json to_json(const LiveEvent& event);

/// With a line break at its end.
std::string dump(const Json& json, bool indented = false);

}  // namespace pinna::formats
