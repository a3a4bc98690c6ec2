#include <tuple>

#include "formats/json.hpp"
#include "formats/subtitles.hpp"

namespace pinna {

LiveRenderer::LiveRenderer(Format format, const SubtitleOptions& subtitles)
    : format_(format), subtitles_(subtitles) {
  using enum Format;
  if (format != txt && format != jsonl && format != srt && format != vtt)
    throw Error(ErrorCode::invalid_argument, "a live stream is written as txt, jsonl, srt or vtt");
  std::ignore = render(srt, "", Transcript(), subtitles);  // Validates the subtitle options.
}

std::string LiveRenderer::opening() const {
  return format_ == Format::vtt ? formats::to_vtt({}, subtitles_) : "";
}

std::string LiveRenderer::operator()(const LiveEvent& event) {
  const Segment& segment = event.segment;
  const bool is_segment = event.type == LiveEvent::Type::segment && !segment.text.empty();
  if (format_ == Format::jsonl &&
      (is_segment || event.type == LiveEvent::Type::words || event.type == LiveEvent::Type::gap))
    return formats::dump(formats::to_json(event));
  if (!is_segment) return "";
  Transcript part{.duration = segment.end, .text = segment.text, .segments = {segment}};
  if (!segment.speaker.empty()) part.turns.emplace();
  if (format_ == Format::srt) return formats::to_srt(part, subtitles_, written_.cues);
  return render(format_, "", part, subtitles_).substr(opening().size());
}

}  // namespace pinna
