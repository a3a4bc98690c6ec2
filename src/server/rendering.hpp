// Responses in the library's own formats, and the parameters that shape their subtitles.

#pragma once

#include <pinna/formats.hpp>

#include "server/fields.hpp"
#include "server/json.hpp"

namespace server {

struct Response {
  int status = 200;
  Fields headers = {};
  std::string body = {};
};

/// Returns false if `name` is no member of `options`. Throws an `HttpError` for a wrong value.
bool take_subtitle_option(pinna::SubtitleOptions& options, const std::string& name,
                          const std::string& value);
/// The warning for a subtitle option in a request that has no subtitles.
std::string unused_subtitle_option(const std::string& name);

Json cue_counts_json(const pinna::SubtitleFaults& faults);

/// For subtitles, the headers say how many cues break a limit.
Response rendered_response(pinna::Format format, std::string_view file,
                           const pinna::Transcript& transcript,
                           const pinna::SubtitleOptions& subtitles);

inline constexpr const char* kSubtitleHeaders = "X-Pinna-Cue-Counts, X-Pinna-Subtitle-Faults";

constexpr bool is_subtitles(pinna::Format format) {
  return format == pinna::Format::srt || format == pinna::Format::vtt;
}

}  // namespace server
