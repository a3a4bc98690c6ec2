#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "pinna/error.hpp"
#include "pinna/transcript.hpp"

namespace pinna::formats {

using Json = nlohmann::ordered_json;

Json to_json(std::string_view file, const Transcript& transcript);
Json to_json(std::string_view file, const Error& error);

/// With a line break at its end.
std::string dump(const Json& json, bool indented = false);

}  // namespace pinna::formats
