#pragma once

#include <string>
#include <string_view>

namespace pinna::text {

// All take lower case, and the first two give back what they do not know.

/// "de" for "german". The names are those that Whisper's tools take.
std::string code_for_name(std::string_view name);

/// Whisper's code for one of ISO 639's others: "de" for "deu" and "ger", and "no" for "nb".
std::string usual_code(std::string_view code);

/// Whether it is one of Whisper's codes.
bool is_usual_code(std::string_view code);

}  // namespace pinna::text
