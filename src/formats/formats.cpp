#include "pinna/formats.hpp"

#include <array>
#include <utility>

#include "base/strings.hpp"
#include "formats/json.hpp"
#include "formats/subtitles.hpp"
#include "formats/tables.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna {
namespace {

std::string to_txt(const Transcript& transcript) {
  if (!formats::has_channels(transcript) && !transcript.turns)
    return text::on_one_line(transcript.text) + '\n';
  std::string line;
  const Segment* previous = nullptr;
  for (const Segment& segment : transcript.segments) {
    line += render_next(std::exchange(previous, &segment), segment);
  }
  return line + '\n';
}

}  // namespace

std::string_view to_string(Format format) noexcept {
  constexpr std::array kNames{"txt", "json", "jsonl", "srt", "vtt", "tsv", "ctm", "rttm"};
  return kNames[static_cast<std::size_t>(format)];
}

bool uses_words(Format format) noexcept {
  return format == Format::srt || format == Format::vtt || format == Format::ctm;
}

std::string render(Format format, std::string_view file, const Transcript& transcript,
                   const SubtitleOptions& subtitles) {
  switch (format) {
    case Format::json:
    case Format::jsonl:
      return formats::dump(formats::to_json(file, transcript), format == Format::json);
    case Format::srt: {
      std::size_t cues = 0;
      return formats::to_srt(transcript, subtitles, cues);
    }
    case Format::vtt:
      return formats::to_vtt(transcript, subtitles);
    case Format::tsv:
      return formats::to_tsv(transcript);
    case Format::ctm:
      return formats::to_ctm(file, transcript);
    case Format::rttm:
      return formats::to_rttm(file, transcript);
    case Format::txt:
      break;
  }
  return to_txt(transcript);
}

std::string render(Format format, std::string_view file, const Error& error) {
  if (format == Format::json || format == Format::jsonl) {
    return formats::dump(formats::to_json(file, error), format == Format::json);
  }
  return format == Format::txt ? "\n" : "";
}

std::string render_next(const Segment* previous, const Segment& segment) {
  std::string words = text::on_one_line(segment.text);
  if (!segment.speaker.empty()) {
    if (previous == nullptr || previous->speaker != segment.speaker ||
        previous->channel != segment.channel) {
      return concat(previous != nullptr ? "\n" : "", formats::channel_label(segment.channel),
                    text::on_one_line(segment.speaker), ": ", words);
    }
  } else if (segment.channel != (previous != nullptr ? previous->channel : 0)) {
    words = formats::channel_label(segment.channel) + words;
  }
  return previous != nullptr ? concat(text::separator(previous->text, words), words) : words;
}

}  // namespace pinna
