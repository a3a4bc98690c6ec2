#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pinna/export.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

/// Aligns `text` with `heard`, a transcript made with `word_timestamps`. The result has the words
/// of `text`, spelled as given, with the transcript's times. Segments end at sentence ends,
/// paragraph ends and pauses.
///
/// A run of four or more words that only one side has gets a warning and a segment of its own. That
/// segment's "alignment" tag is "unspoken" (only in `text`; it has zero duration) or "unscripted"
/// (only in the transcript, whose words it holds). Throws `invalid_argument` if `text` is empty or
/// not UTF-8, or if the transcript has no word times.
[[nodiscard]] PINNA_API Transcript align(const Transcript& heard, std::string_view text);

/// Reads a text file in UTF-8, or in UTF-16 with a byte order mark, and returns UTF-8. Throws `io`.
[[nodiscard]] PINNA_API std::string read_text(const std::filesystem::path& file);

}  // namespace pinna
