#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace pinna::scoring {

/// So many words that only one side has are no mere mishearing.
inline constexpr std::size_t kLeastPassage = 4;

/// For each written word, the heard one that stands for it, if any does. Unlike an edit path, it
/// keeps a passage that only one side has in one piece.
std::vector<std::optional<std::size_t>> pair_words(std::span<const std::u32string> written,
                                                   std::span<const std::u32string> heard);

}  // namespace pinna::scoring
