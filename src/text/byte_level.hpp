#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinna::text {

/// Decodes a byte-level BPE token to its bytes, which may be only part of a UTF-8 character.
std::string byte_level_bytes(std::string_view token);

std::vector<std::string> byte_level_spellings(std::span<const std::string> tokens);

}  // namespace pinna::text
