// Helpers for programs that format their messages as the library does.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "pinna/export.hpp"

namespace pinna {

/// Escapes control characters, as in `\n` or `\x1b`, so that a name in a message cannot control a
/// terminal or forge a log line. The library's log messages are already escaped.
PINNA_API std::string printable(std::string_view text);

/// Returns the name in `known` that `word` most likely misspells, or "" if none is close.
PINNA_API std::string nearest_name(std::string_view word, std::span<const std::string> known);

/// Returns "; did you mean NAME?" for the `nearest_name`, or "" if there is none to suggest.
PINNA_API std::string did_you_mean(std::string_view word, std::span<const std::string> known);

}  // namespace pinna
