#pragma once

#include "pinna/transcript.hpp"
#include "search/window_options.hpp"

namespace pinna::assembly {

/// Writes a segment with figures, or in a Chinese script, where the options ask for that. A figure
/// lasts from the first word that it stands for to the last. `language` may be empty.
void respell(Segment& segment, const search::WindowOptions& options, std::string_view language);

}  // namespace pinna::assembly
