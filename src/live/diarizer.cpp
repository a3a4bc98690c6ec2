#include "live/diarizer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speakers/labels.hpp"

namespace pinna::live {
namespace {

constexpr double kAroundSpeech = 0.4;  // In seconds, for the detector to find its edges.

}  // namespace

void Diarizer::configure(std::shared_ptr<const speakers::DiarizationOptions> options,
                         FindVoices find) {
  options_ = std::move(options);
  find_ = std::move(find);
}

// Sound without words can keep an utterance open for any time, so its words so far are dealt with
// before their audio is dropped.
void Diarizer::push(std::span<const float> samples) {
  constexpr std::ptrdiff_t kKept = std::ptrdiff_t{45} * audio::kSampleRate;
  if (!options_) {
    first_ += std::ssize(std::exchange(samples_, {})) + std::ssize(samples);
    return;
  }
  if (const std::ptrdiff_t spare = std::ssize(samples_) - kKept; spare > kKept / 3) {
    if (listened_ < std::min(words_end_, audio::seconds(first_ + spare)))
      listen_until(words_end_ + kAroundSpeech);
    samples_.erase(samples_.begin(), samples_.begin() + spare);
    first_ += spare;
  }
  samples_.insert(samples_.end(), samples.begin(), samples.end());
}

void Diarizer::take(LiveEvent event) {
  if (event.type == LiveEvent::Type::speech) {
    voices_.clear();
    listened_ = std::max(listened_, event.segment.start - kAroundSpeech);
  }
  if (!event.words.empty()) words_end_ = event.words.back().end;
  const bool needs_speakers =
      options_ && event.type == LiveEvent::Type::segment && !event.segment.words.empty();
  needs_speakers ? label(std::move(event)) : emit_(std::move(event));
}

void Diarizer::listen_until(double time) {
  const auto place = [&](double seconds) {
    return std::clamp<std::int64_t>(std::llround(seconds * audio::kSampleRate) - first_, 0,
                                    std::ssize(samples_));
  };
  const std::int64_t begin = place(listened_);
  const std::int64_t end = place(time);
  if (end <= begin) return;
  listened_ = audio::seconds(first_ + end);
  const double origin = audio::seconds(first_ + begin);
  for (speakers::Voice& voice : find_(std::span(samples_).subspan(begin, end - begin))) {
    voice.move(
        [&](search::Interval own) {
          return search::Interval{origin + own.start, origin + own.end};
        },
        origin);
    voices_.push_back(std::move(voice));
  }
}

void Diarizer::label(LiveEvent event) {
  using enum LiveEvent::Ending;
  const LiveEvent::Ending ending = event.ending;
  // An utterance that is discarded leaves no voices behind.
  if (ending == discard) {
    voices_.clear();
  } else {
    listen_until(ending == length ? event.segment.end : event.heard);
  }
  std::vector<Segment> segments{std::move(event.segment)};
  speakers::label_words(roster_.add(std::exchange(voices_, {}), *options_), segments);
  for (Segment& segment : segments) {
    event.ending = &segment == &segments.back() ? ending : speaker;
    event.segment = std::move(segment);
    emit_(event);
  }
}

}  // namespace pinna::live
