#include "pinna/formats.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <ranges>
#include <utility>

#include "base/error.hpp"
#include "editing/tags.hpp"
#include "formats/faults.hpp"
#include "formats/json.hpp"
#include "formats/markdown.hpp"
#include "formats/subtitles.hpp"
#include "formats/tables.hpp"
#include "pinna/messages.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna {
namespace {

constexpr std::array kFormatNames{"txt", "json", "jsonl", "srt", "vtt",
                                  "tsv", "ctm",  "rttm",  "md",  "manifest"};

// Line breaks that no segment holds are those of an aligned text.
std::string plain_text(const Transcript& transcript) {
  const auto has_break = [](const Segment& each) {
    return each.text.find('\n') != std::string::npos;
  };
  if (transcript.segments.empty() || std::ranges::any_of(transcript.segments, has_break))
    return text::on_one_line(transcript.text) + '\n';
  std::string lines;
  for (const auto line : std::views::split(transcript.text, '\n'))
    (lines += text::on_one_line({line.begin(), line.end()})) += '\n';
  return lines.empty() ? "\n" : lines;
}

std::string to_txt(const Transcript& transcript) {
  if (!formats::has_channels(transcript) && !transcript.turns) return plain_text(transcript);
  std::string line;
  const Segment* previous = nullptr;
  for (const Segment& segment : transcript.segments) {
    line += render_next(std::exchange(previous, &segment), segment);
  }
  return line + '\n';
}

std::string to_subtitles(Format format, const Transcript& transcript, const SubtitleOptions& limits,
                         SubtitleFaults* faults) {
  detail::SubtitleState written;
  std::vector<formats::Cue> cues = formats::make_cues(transcript, limits, written);
  if (faults != nullptr) *faults = formats::faults_of(cues, limits);
  if (format == Format::srt) return formats::srt_cues(std::move(cues));
  return std::string(formats::kVttHeader) + formats::vtt_cues(std::move(cues));
}

}  // namespace

std::string_view to_string(Format format) noexcept {
  return kFormatNames[static_cast<std::size_t>(format)];
}

std::string_view to_string(Gap::Reason reason) noexcept {
  return reason == Gap::Reason::unreadable ? "unreadable" : "no_words";
}

Format format_named(std::string_view name) {
  const auto* found = std::ranges::find(kFormatNames, name);
  if (found == kFormatNames.end()) {
    fail(ErrorCode::invalid_argument, '"', name, "\" is none of ", join(kFormatNames));
  }
  return static_cast<Format>(found - kFormatNames.begin());
}

bool uses_words(Format format) noexcept {
  return format == Format::srt || format == Format::vtt || format == Format::ctm ||
         format == Format::manifest;
}

SubtitleFaults check_subtitles(const Transcript& transcript, const SubtitleOptions& limits) {
  SubtitleFaults faults;
  std::ignore = render(Format::vtt, "", transcript, limits, &faults);
  return faults;
}

std::string render(Format format, std::string_view file, const Transcript& transcript,
                   const SubtitleOptions& subtitles, SubtitleFaults* faults) {
  if (format == Format::json || format == Format::jsonl)
    return formats::dump(formats::to_json(file, transcript), format == Format::json);
  // Only JSON can show that a segment is no part of an aligned text.
  if (std::ranges::any_of(transcript.segments, editing::is_unscripted)) {
    Transcript scripted = transcript;
    std::erase_if(scripted.segments, editing::is_unscripted);
    return render(format, file, scripted, subtitles, faults);
  }
  switch (format) {
    case Format::srt:
    case Format::vtt:
      return to_subtitles(format, transcript, subtitles, faults);
    case Format::tsv:
      return formats::to_tsv(transcript);
    case Format::ctm:
      return formats::to_ctm(file, transcript);
    case Format::rttm:
      return formats::to_rttm(file, transcript);
    case Format::md:
      return formats::to_markdown(transcript);
    case Format::manifest:
      return formats::to_manifest(file, transcript);
    default:
      return to_txt(transcript);
  }
}

std::string render(Format format, std::string_view file, const Error& error) {
  if (format == Format::json || format == Format::jsonl) {
    return formats::dump(formats::to_json(file, error), format == Format::json);
  }
  return format == Format::txt ? "\n" : "";
}

std::string render_detection(Format format, std::string_view file, const Detection& found) {
  if (format == Format::json || format == Format::jsonl) {
    return formats::dump(formats::to_json(file, found), format == Format::json);
  }
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << printable(file) << ": ";
  text << (found.speech.empty() ? "no speech" : "language ");
  if (!found.speech.empty()) text << (found.language.empty() ? "unknown" : found.language);
  if (found.language_probability) text << ", with probability " << *found.language_probability;
  for (const auto& [start, end] : found.speech) text << "\n  " << start << " - " << end;
  for (const Gap& gap : found.gaps) text << "\n  unreadable: " << gap.start << " - " << gap.end;
  return text.str() + '\n';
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
  if (previous == nullptr) return words;
  const std::string_view breaks = editing::breaks_before(segment);
  return concat(breaks.empty() ? text::separator(previous->text, words) : breaks, words);
}

}  // namespace pinna
