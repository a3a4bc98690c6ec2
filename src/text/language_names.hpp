#pragma once

#include <string>
#include <string_view>

namespace pinna::text {

// All three functions take lower-case input. The first two return unknown input unchanged.

/// Maps a language's name to its code: "de" for "german". The names are those that Whisper accepts.
std::string code_for_name(std::string_view name);

/// Maps other ISO 639 codes to Whisper's: "de" for "deu" and "ger", and "no" for "nb".
std::string canonical_code(std::string_view code);

/// Whether `code` is one of Whisper's language codes.
bool is_canonical_code(std::string_view code);

}  // namespace pinna::text
