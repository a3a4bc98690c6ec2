#pragma once

#include "pinna/transcript.hpp"
#include "search/window_options.hpp"

namespace pinna::assembly {

/// Rewrites spoken numbers as digits, and converts the Chinese script, if the options ask for it. A
/// number's time covers all the words that it replaces. `language` may be empty.
void respell(Segment& segment, const search::WindowOptions& options, std::string_view language);

}  // namespace pinna::assembly
