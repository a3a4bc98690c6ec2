// Reading a stored transcript, and changing it without a model.

#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/error.hpp"
#include "pinna/export.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

struct StoredTranscript {
  std::string file;  ///< The recording's name, or empty if the JSON has none.
  Transcript transcript;
  std::optional<Error> error = {};      ///< Set instead of the transcript if the recording failed.
  std::vector<std::string> notes = {};  ///< For people: edits that could not be taken.
};

/// Reads one transcript in the format `json` or `jsonl`. A segment's `text` and `speaker` decide:
/// if they were edited, its words are timed again, and the whole text and the turns follow. A
/// segment without text is dropped. Throws `invalid_argument`, naming the cause, for anything else.
[[nodiscard]] PINNA_API StoredTranscript read_transcript(std::string_view json);

/// Reads a file of up to 1 GiB with any number of results, as the command writes them. Throws `io`
/// or `invalid_argument`.
[[nodiscard]] PINNA_API std::vector<StoredTranscript> read_transcripts(
    const std::filesystem::path& file);

struct Edits {
  /// New names by old ones. They apply at once, so two may be swapped, or merged into one.
  std::map<std::string, std::string> speakers = {};
  bool fillers = true;                    ///< As in `TranscribeOptions`.
  std::vector<std::string> replace = {};  ///< As in `TranscribeOptions`.
};

/// Throws `invalid_argument` for a name that is not one line of text, or a rule that is malformed.
/// A name that the transcript lacks is passed over.
[[nodiscard]] PINNA_API Transcript edit(Transcript transcript, const Edits& edits);

}  // namespace pinna
