#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinna::text {

/// Parses a hotword list as `read_hotwords` describes. `name` identifies it in error messages.
std::vector<std::string> parse_hotwords(std::string_view content, const std::string& name);

}  // namespace pinna::text
