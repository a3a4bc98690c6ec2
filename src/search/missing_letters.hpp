#pragma once

#include <span>
#include <string_view>

#include "search/alphabet.hpp"

namespace pinna::search {

/// Replaces the unknown token by one of `kMissingLetters`, where the letters around it show which
/// it stands for. `language` may be empty.
void restore_missing_letters(const Alphabet& alphabet, std::string_view language,
                             std::span<Token> tokens);

}  // namespace pinna::search
