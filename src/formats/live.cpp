#include <algorithm>

#include "formats/json.hpp"
#include "formats/subtitles.hpp"
#include "pinna/formats.hpp"

namespace pinna {

LiveRenderer::LiveRenderer(Format format, const SubtitleOptions& subtitles)
    : format_(format), subtitles_(subtitles) {
  using enum Format;
  if (format != txt && format != jsonl && format != srt && format != vtt)
    throw Error(ErrorCode::invalid_argument, "a live stream is written as txt, jsonl, srt or vtt");
  check_limits(subtitles);
}

std::string LiveRenderer::opening() const {
  return std::string(format_ == Format::vtt ? formats::kVttHeader : "");
}

std::string LiveRenderer::operator()(const LiveEvent& event) {
  const Segment& segment = event.segment;
  const bool is_segment = event.type == LiveEvent::Type::segment && !segment.text.empty();
  if (format_ == Format::jsonl &&
      (is_segment || event.type == LiveEvent::Type::words || event.type == LiveEvent::Type::gap))
    return formats::dump(formats::to_json(event));
  if (!is_segment) return "";
  // A cue may stay into the silence that has been heard, but must not hold up the next utterance.
  constexpr double kLongestStay = 0.4;
  Transcript part{.duration = std::clamp(event.heard, segment.end, segment.end + kLongestStay),
                  .text = segment.text,
                  .segments = {segment}};
  if (!segment.speaker.empty()) part.turns.emplace();
  if (format_ == Format::txt) return render(format_, "", part);
  const std::size_t number = written_.cues;
  std::vector<formats::Cue> cues = formats::make_cues(part, subtitles_, written_);
  return format_ == Format::srt ? formats::srt_cues(std::move(cues), number)
                                : formats::vtt_cues(std::move(cues));
}

}  // namespace pinna
