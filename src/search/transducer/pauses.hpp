#pragma once

#include <span>

#include "search/alphabet.hpp"

namespace pinna::search {

/// A transducer emits a token once it is sure of it, which may be during the next pause or after
/// it. This moves each word, with its punctuation, to one side of every pause in the detected
/// `speech`, and gives it at least a frame of its own. If `speech` is empty, the times are
/// unchanged.
void keep_out_of_pauses(const Alphabet& alphabet, std::span<const Speech> speech,
                        std::span<Token> tokens);

}  // namespace pinna::search
