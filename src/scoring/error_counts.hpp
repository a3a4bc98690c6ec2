#pragma once

#include "pinna/evaluation.hpp"

namespace pinna::scoring {

/// Counts word errors between two already normalised texts. Unless the normaliser is `none`, each
/// character of a script without spaces counts as a word. The row's name is left empty.
ScoredRow score_words(std::string_view reference, std::string_view hypothesis,
                      Normalizer normalizer);

/// Counts character errors. Spaces count as characters.
ErrorCounts score_characters(std::string_view reference, std::string_view hypothesis);

}  // namespace pinna::scoring
