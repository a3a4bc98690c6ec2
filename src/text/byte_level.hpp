#pragma once

#include <string>
#include <string_view>

namespace pinna::text {

/// Decodes a byte-level BPE token to its bytes, which may be only part of a UTF-8 character.
std::string byte_level_bytes(std::string_view token);

}  // namespace pinna::text
