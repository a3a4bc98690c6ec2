#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pinna/export.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

/// Gives the words of `text`, as they are spelled there, the times of those that were `heard` with
/// `word_timestamps`. A segment ends with a sentence or a paragraph, or at a pause.
///
/// Four or more words that are on only one side get a warning, and a segment whose tag "alignment"
/// is "unspoken" or "unscripted". The first kind takes no time, and the second has the heard words.
/// Throws `invalid_argument` for a text that is empty or not UTF-8, or a transcript without word
/// times.
[[nodiscard]] PINNA_API Transcript align(const Transcript& heard, std::string_view text);

/// A text file in UTF-8, or in UTF-16 with a byte order mark. Throws `io`.
[[nodiscard]] PINNA_API std::string read_text(const std::filesystem::path& file);

}  // namespace pinna
