#pragma once

#include <span>
#include <vector>

#include "search/alphabet.hpp"

namespace pinna::search {

/// Turns one token per frame into timed tokens, by merging repeats and dropping blanks.
std::vector<Token> collapse_frames(const Alphabet& alphabet, std::span<const Token> frames);

}  // namespace pinna::search
