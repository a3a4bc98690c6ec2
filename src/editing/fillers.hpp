#pragma once

#include <string>
#include <string_view>

namespace pinna::editing {

/// Leaves out hesitations such as "uh", and mends the punctuation and the capital around them.
/// `language` may be empty.
std::string without_fillers(std::string_view text, std::string_view language);

}  // namespace pinna::editing
