#pragma once

#include <span>
#include <vector>

#include "search/alphabet.hpp"

namespace pinna::search {

/// The timed tokens that a token for each frame stands for.
std::vector<Token> collapse_frames(const Alphabet& alphabet, std::span<const Token> frames);

}  // namespace pinna::search
