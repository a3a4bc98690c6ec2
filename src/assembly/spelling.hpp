#pragma once

#include "pinna/transcript.hpp"
#include "search/window_options.hpp"

namespace pinna::assembly {

/// Writes spoken numbers as digits, converts the Chinese script and applies the house style, if the
/// options ask for it. A number's time covers all the words that it replaces. The text may become
/// empty, and `language` may be.
void respell(Segment& segment, const search::WindowOptions& options, std::string_view language);

/// Whether a text would have been respelled with a small initial if it had been heard with one. The
/// capital of a hotword stays, and so does that of a name after a hesitation.
bool may_lose_capital(std::string_view heard, std::string_view respelled,
                      const search::WindowOptions& options, std::string_view language);

}  // namespace pinna::assembly
