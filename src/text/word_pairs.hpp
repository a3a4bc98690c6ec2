#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace pinna::text {

/// The minimum run of words on only one side that counts as a passage, not as recognition errors.
inline constexpr std::size_t kMinPassageWords = 4;

/// Whether two words share at least half of their letters, at their starts and ends.
bool are_alike(const std::u32string& a, const std::u32string& b);

/// For each word of the text, the index of the recognised word that is aligned with it, if any.
/// Unlike a Levenshtein alignment, this keeps a passage that only one side has in one piece.
std::vector<std::optional<std::size_t>> pair_words(std::span<const std::u32string> written,
                                                   std::span<const std::u32string> hypothesis);

}  // namespace pinna::text
