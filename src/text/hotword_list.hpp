#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinna::text {

/// See `read_hotwords`. `name` is for messages.
std::vector<std::string> parse_hotwords(std::string_view content, const std::string& name);

}  // namespace pinna::text
