#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pinna/detection.hpp"
#include "pinna/error.hpp"
#include "pinna/export.hpp"
#include "pinna/live.hpp"
#include "pinna/subtitles.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

enum class Format {
  txt,       ///< The text on one line, or with speakers a line for each change of speaker.
  json,      ///< An indented object.
  jsonl,     ///< The same object on one line.
  srt,       ///< SubRip subtitles.
  vtt,       ///< WebVTT subtitles.
  tsv,       ///< A row for each segment, with times in milliseconds.
  ctm,       ///< A row for each word, for NIST's and Kaldi's tools.
  rttm,      ///< A row for each speaker turn.
  md,        ///< Markdown paragraphs, each with its speaker and time.
  manifest,  ///< A NeMo-style row for each segment, with its confidence.
};

/// Returns the enumerator's name, which is also the format's file extension.
PINNA_API std::string_view to_string(Format format) noexcept;

/// Parses a format's name. Throws `invalid_argument`, listing the valid names.
PINNA_API Format format_named(std::string_view name);

/// Whether the format needs word times. If the transcript was made without `word_timestamps`, they
/// are estimated from the words' lengths.
PINNA_API bool uses_words(Format format) noexcept;

/// Renders a transcript. `file` is the recording's name, for the formats that include one. Throws
/// `invalid_argument` if a subtitle limit is out of range. For `srt` and `vtt`, any `faults` are
/// set as by `check_subtitles`, at no further cost.
PINNA_API std::string render(Format format, std::string_view file, const Transcript& transcript,
                             const SubtitleOptions& subtitles = {},
                             SubtitleFaults* faults = nullptr);

/// Renders the error with which `file` failed: an object in the JSON formats, an empty line in
/// `txt`, and an empty string in the others.
PINNA_API std::string render(Format format, std::string_view file, const Error& error);

/// Renders a detection as JSON for `json` and `jsonl`, and otherwise as a few lines of text.
PINNA_API std::string render_detection(Format format, std::string_view file,
                                       const Detection& found);

/// Returns the text that `segment` appends to `txt` output, for writing it incrementally.
/// `previous` is null for the first segment.
PINNA_API std::string render_next(const Segment* previous, const Segment& segment);

/// Renders a live stream incrementally. `jsonl` gets words, gaps and finished segments, and `txt`,
/// `srt` and `vtt` get finished segments. Throws `invalid_argument` for other formats.
class PINNA_API LiveRenderer {
 public:
  explicit LiveRenderer(Format format, const SubtitleOptions& subtitles = {});

  /// Returns the text that goes before the first event, such as WebVTT's header.
  [[nodiscard]] std::string opening() const;
  /// Returns the text to append for an event, which may be empty.
  std::string operator()(const LiveEvent& event);

 private:
  Format format_;
  SubtitleOptions subtitles_;
  detail::SubtitleState written_;
};

/// Writes a file so that a reader sees all of it or none. If the file exists, its permissions are
/// kept. Throws `io`.
PINNA_API void write_atomically(const std::filesystem::path& path, std::string_view content);

}  // namespace pinna
