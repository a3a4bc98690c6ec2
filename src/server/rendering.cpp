#include "server/rendering.hpp"

namespace server {
namespace {

const char* media_type(pinna::Format format) {
  using enum pinna::Format;
  if (format == json) return "application/json";
  if (format == jsonl || format == manifest) return "application/x-ndjson";
  if (format == vtt) return "text/vtt; charset=utf-8";
  if (format == md) return "text/markdown; charset=utf-8";
  return format == tsv ? "text/tab-separated-values; charset=utf-8" : "text/plain; charset=utf-8";
}

}  // namespace

bool take_subtitle_option(pinna::SubtitleOptions& options, const std::string& name,
                          const std::string& value) try {
  const auto take = [&]<class Number>(const char* option, Number& member) {
    if (name != option) return false;
    member = parse_number<Number>(name, value);
    check_limits(options);
    return true;
  };
  return take("max_line_width", options.max_line_width) || take("max_lines", options.max_lines) ||
         take("max_cue_seconds", options.max_cue_seconds) || take("max_cps", options.max_cps) ||
         take("min_gap", options.min_gap);
} catch (const pinna::Error& error) {
  refuse_parameter(name, error.what());
}

std::string unused_subtitle_option(const std::string& name) {
  return name + " is not used: only srt and vtt have subtitles";
}

Json cue_counts_json(const pinna::SubtitleFaults& faults) {
  return {{"cues", faults.cues},
          {"too_fast", faults.too_fast},
          {"too_wide", faults.too_wide},
          {"too_brief", faults.too_brief}};
}

Response rendered_response(pinna::Format format, std::string_view file,
                           const pinna::Transcript& transcript,
                           const pinna::SubtitleOptions& subtitles) {
  pinna::SubtitleFaults faults;
  Response response{200,
                    {{"Content-Type", media_type(format)}},
                    render(format, file, transcript, subtitles, &faults)};
  if (!is_subtitles(format)) return response;
  response.headers.emplace_back("X-Pinna-Cue-Counts", dump(cue_counts_json(faults)));
  if (!faults.message.empty())
    response.headers.emplace_back("X-Pinna-Subtitle-Faults", as_header_value(faults.message));
  return response;
}

}  // namespace server
