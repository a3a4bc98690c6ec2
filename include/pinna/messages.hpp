// For programs that word messages as the library does.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "pinna/export.hpp"

namespace pinna {

/// With each control character written out, as in `\n` or `\x1b`, so that a name in a message can
/// neither steer a terminal nor forge a line of a log. The library's log messages are already so.
PINNA_API std::string printable(std::string_view text);

/// The one of `known` that `word` is most likely a slip for, or nothing if none is near it.
PINNA_API std::string nearest_name(std::string_view word, std::span<const std::string> known);

/// That name as "; did you mean NAME?", or nothing.
PINNA_API std::string did_you_mean(std::string_view word, std::span<const std::string> known);

}  // namespace pinna
