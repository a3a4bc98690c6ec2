#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace pinna::scoring {

enum class Edit : std::uint8_t { match, substitution, deletion, insertion };

using Symbols = std::span<const std::uint32_t>;

/// A shortest way from `reference` to `heard`, whose symbols are less than `alphabet`. Of equally
/// short ones it is the one that jiwer takes, so that the three kinds of error count alike.
std::vector<Edit> edit_path(Symbols reference, Symbols heard, std::size_t alphabet);

}  // namespace pinna::scoring
