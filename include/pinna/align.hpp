#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pinna/export.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

/// Aligns `text` with `heard`, a transcript made with `word_timestamps`. The text may be plain,
/// SubRip, WebVTT, or Pinna's own txt, md or JSON. The result has all of its words, spelled and
/// spaced as given, with the transcript's times. A segment is a sentence or a line of verse. The
/// speakers are those that the text names, or else the transcript's. A segment that starts a line
/// has a "break" tag: "line" or "paragraph".
///
/// Four or more words in a row in which the two differ get a warning, and an "alignment" tag on
/// their segment: "misheard", "unspoken" (only in `text`) or "unscripted" (only in the transcript,
/// whose words the segment holds). Throws `invalid_argument` as `check_text` does, if the
/// transcript has no word times, or if the text is of another recording.
[[nodiscard]] PINNA_API Transcript align(const Transcript& heard, std::string_view text);

/// Throws `invalid_argument` if a text to align has no words, is too long, or is not UTF-8.
PINNA_API void check_text(std::string_view text);

/// Applies the corrections in `edited`, an edited txt or md of `stored`. Its words and its
/// speakers' names win. Segments that were not edited stay as they were, the others' words are
/// timed again, and the turns follow. Segments that it leaves out get a warning. Throws
/// `invalid_argument` if the text is empty, is not UTF-8, is subtitles, has moved a segment, or no
/// longer fits the transcript.
[[nodiscard]] PINNA_API Transcript correct(const Transcript& stored, std::string_view edited);

/// Reads a text file in UTF-8, or in UTF-16 with a byte order mark, and returns UTF-8. Throws `io`.
[[nodiscard]] PINNA_API std::string read_text(const std::filesystem::path& file);

}  // namespace pinna
