#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace pinna::scoring {

enum class Edit : std::uint8_t { match, substitution, deletion, insertion };

using Symbols = std::span<const std::uint32_t>;

/// A minimum-cost Levenshtein alignment of the reference with the hypothesis. All symbols must be
/// less than `alphabet`. Ties are broken as in jiwer, so that the counts of substitutions,
/// deletions and insertions match jiwer's.
std::vector<Edit> edit_path(Symbols reference, Symbols hypothesis, std::size_t alphabet);

}  // namespace pinna::scoring
