#pragma once

// The readers of each kind of text. They take its lines, without spaces at their ends.

#include <span>

#include "aligning/script.hpp"

namespace pinna::aligning {

using TextLines = std::span<const std::string_view>;

bool are_subtitles(TextLines lines);
/// SubRip or WebVTT. Their times are ignored.
Script read_subtitles(TextLines lines);

/// Plain text, and Pinna's own txt and md.
Script read_plain(TextLines lines, const IsWords& is_words);

/// For each line, whether it goes on from the one before it as wrapped prose, not as verse.
std::vector<bool> find_wraps(TextLines lines);

}  // namespace pinna::aligning
