#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pinna/detection.hpp"
#include "pinna/error.hpp"
#include "pinna/export.hpp"
#include "pinna/live.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

enum class Format {
  txt,    ///< The text on one line, or with speakers a line for each change of speaker.
  json,   ///< An indented object.
  jsonl,  ///< The same object on one line.
  srt,    ///< SubRip subtitles.
  vtt,    ///< WebVTT subtitles.
  tsv,    ///< A row for each segment, with times in milliseconds.
  ctm,    ///< A row for each word, for NIST's and Kaldi's tools.
  rttm,   ///< A row for each speaker's turn.
};

/// The enumerator's name, which is also the usual file extension.
PINNA_API std::string_view to_string(Format format) noexcept;

/// The inverse. Throws `invalid_argument`, with the names that there are.
PINNA_API Format format_named(std::string_view name);

/// Whether the format is made of words. Without `word_timestamps`, their times are only estimated
/// from their lengths.
PINNA_API bool uses_words(Format format) noexcept;

/// Limits for `srt` and `vtt`. Only a single word can exceed the width.
struct SubtitleOptions {
  int max_line_width = 42;     ///< From 8 to 1000. An East Asian character counts as two.
  int max_lines = 2;           ///< In a cue, from 1 to 10.
  double max_cue_seconds = 7;  ///< From 1 to 60.
};

/// The transcript of `file`. Throws `invalid_argument` for limits outside their ranges.
PINNA_API std::string render(Format format, std::string_view file, const Transcript& transcript,
                             const SubtitleOptions& subtitles = {});

/// The failure of `file`. In `txt` that is an empty line; only the JSON formats say more.
PINNA_API std::string render(Format format, std::string_view file, const Error& error);

/// As JSON in those two formats, and otherwise as a few lines of text.
PINNA_API std::string render_detection(Format format, std::string_view file,
                                       const Detection& found);

/// What a segment adds to the line of `txt`, for writing it as it grows. The first has no
/// `previous`.
PINNA_API std::string render_next(const Segment* previous, const Segment& segment);

/// Gives what each event of a live stream adds to a growing file: in `jsonl` its words or its
/// segment, and in `txt`, `srt` and `vtt` its segment. Throws `invalid_argument` for other formats.
class PINNA_API LiveRenderer {
 public:
  explicit LiveRenderer(Format format, const SubtitleOptions& subtitles = {});

  /// What the file starts with.
  [[nodiscard]] std::string opening() const;
  std::string operator()(const LiveEvent& event);

 private:
  Format format_;
  SubtitleOptions subtitles_;
  std::size_t cues_ = 0;
};

/// Writes a file so that a reader sees all of it or none. One that it replaces keeps its
/// permissions. Throws `io`.
PINNA_API void write_atomically(const std::filesystem::path& path, std::string_view content);

}  // namespace pinna
