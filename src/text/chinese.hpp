// Conversion between simplified and traditional Chinese. A build without ICU links no_icu.cpp.

#pragma once

#include <string>
#include <string_view>

namespace pinna::text {

enum class ChineseScript { any, simplified, traditional };

/// Converts `text` to `script`. Without ICU, throws `invalid_argument` unless `script` is `any`.
std::string in_script(std::string_view text, ChineseScript script);

}  // namespace pinna::text
