// Words in scripts without spaces. A build without ICU links no_dictionary.cpp.

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace pinna::text {

/// Returns the sorted byte offsets at which a word of `text` starts or ends, by ICU's dictionaries
/// of Chinese, Japanese, Thai, Lao, Khmer and Burmese. Without ICU, each character is a word.
std::vector<std::size_t> word_boundaries(std::string_view text);

}  // namespace pinna::text
