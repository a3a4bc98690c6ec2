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
/// The event must be words, a segment or a gap.
Json to_json(const LiveEvent& event);

std::string to_manifest(std::string_view file, const Transcript& transcript);

/// Serialises `json`, with a trailing newline.
std::string dump(const Json& json, bool indented = false);

}  // namespace pinna::formats
