#include "speakers/options.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "speakers/groups.hpp"
#include "text/unicode.hpp"

namespace pinna::speakers {
namespace {

std::size_t count_in(std::string_view text) {
  std::size_t count = 0;
  const char* end = std::to_address(text.end());
  return std::from_chars(std::to_address(text.begin()), end, count).ptr == end ? count : 0;
}

void check_known(const Speaker& speaker, const Traits& traits) {
  constexpr std::size_t kLongestName = 100;
  const std::string& name = speaker.name;
  if (name.empty() || name.size() > kLongestName || !text::is_text(name) ||
      text::trim_spaces(text::on_one_line(name)) != name) {
    fail(ErrorCode::invalid_argument, "a speaker's name must be one line of UTF-8, of 1 to ",
         kLongestName, " bytes, with no space around it");
  }
  if (speaker.voice.size() != traits.width ||
      !std::ranges::all_of(speaker.voice, [](float value) { return std::abs(value) <= 1; })) {
    fail(ErrorCode::invalid_argument, "the voice of ", name, " is not from this speaker model");
  }
}

void check_different(std::span<const Speaker> known) {
  constexpr float kSameRecording = 0.999F;
  for (std::size_t i = 0; i < known.size(); ++i) {
    for (const Speaker& earlier : known.first(i)) {
      if (earlier.name != known[i].name && dot(earlier.voice, known[i].voice) > kSameRecording) {
        fail(ErrorCode::invalid_argument, earlier.name, " and ", known[i].name,
             " have the same sample");
      }
    }
  }
}

}  // namespace

std::shared_ptr<const DiarizationOptions> diarization_options(const TranscribeOptions& options,
                                                              const Traits& traits) {
  const std::string_view asked = options.speakers;
  if (asked.empty()) {
    if (options.known_speakers.empty()) return nullptr;
    fail(ErrorCode::invalid_argument, "known speakers have no effect without the option speakers");
  }
  DiarizationOptions diarization{.known = options.known_speakers, .traits = traits};
  if (asked != "auto") {
    diarization.min_speakers = count_in(asked.substr(0, asked.find('-')));
    diarization.max_speakers = count_in(asked.substr(asked.find('-') + 1));
  }
  if (diarization.min_speakers == 0 || diarization.min_speakers > diarization.max_speakers ||
      diarization.max_speakers > kMaxSpeakers) {
    fail(ErrorCode::invalid_argument, "speakers is \"", asked,
         "\", but must be auto, a number from 1 to ", kMaxSpeakers, ", or a range such as 2-5");
  }
  for (const Speaker& speaker : diarization.known) check_known(speaker, traits);
  check_different(diarization.known);
  return std::make_shared<DiarizationOptions>(std::move(diarization));
}

}  // namespace pinna::speakers
