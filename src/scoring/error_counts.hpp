#pragma once

#include "pinna/evaluation.hpp"

namespace pinna::scoring {

/// Both texts are normalised already. Unless that was with `none`, each character of a script
/// without spaces is a word. The row has no name.
ScoredRow score_words(std::string_view reference, std::string_view heard, Normalizer normalizer);

/// Spaces count.
ErrorCounts score_characters(std::string_view reference, std::string_view heard);

}  // namespace pinna::scoring
