#include "live/diarizer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speakers/labels.hpp"

namespace pinna::live {
namespace {

constexpr double kAroundSpeech = 0.4;  // In seconds, for the detector to find its edges.

double energy_of(const audio::Tracks& tracks) {
  double sum = 0;
  for (const std::vector<float>& track : tracks) sum += speakers::dot(track, track);
  return sum;
}

}  // namespace

void Diarizer::configure(std::shared_ptr<const speakers::DiarizationOptions> options,
                         FindVoices find) {
  options_ = std::move(options);
  find_ = std::move(find);
}

// Sound without words can keep an utterance open for any time, so its words so far are dealt with
// before their audio is dropped.
void Diarizer::push(const audio::Tracks& channels) {
  constexpr std::ptrdiff_t kKept = std::ptrdiff_t{45} * audio::kSampleRate;
  pushed_ += std::ssize(channels.front());
  if (!options_) {
    first_ = pushed_;
    tracks_.clear();
    router_.reset();
    return;
  }
  if (const std::ptrdiff_t spare = kept() - kKept; spare > kKept / 3) {
    if (listened_ < std::min(words_end_, audio::seconds(first_ + spare)))
      listen_until(words_end_ + kAroundSpeech);
    for (std::vector<float>& track : tracks_) track.erase(track.begin(), track.begin() + spare);
    first_ += spare;
  }
  audio::Tracks fresh = channels;
  if (!router_ && channels.size() > 1) router_.emplace(channels.size(), false);
  if (router_) {
    channels_energy_ += energy_of(fresh);
    router_->route(fresh, false);
    tracks_energy_ += energy_of(fresh);
  }
  tracks_.resize(fresh.size());
  for (std::size_t i = 0; i < fresh.size(); ++i)
    tracks_[i].insert(tracks_[i].end(), fresh[i].begin(), fresh[i].end());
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

// The channels of a call carry little of each other. Microphones in one room do, and one person may
// then be now in one track and now in another.
bool Diarizer::are_lines() const {
  constexpr double kMostCopied = 0.25;
  return channels_energy_ <= (1 + kMostCopied) * tracks_energy_;
}

void Diarizer::listen_until(double time) {
  const auto place = [&](double seconds) {
    return std::clamp<std::int64_t>(std::llround(seconds * audio::kSampleRate) - first_, 0, kept());
  };
  const std::int64_t begin = place(listened_);
  const std::int64_t end = place(time);
  if (end <= begin) return;
  listened_ = audio::seconds(first_ + end);
  const double origin = audio::seconds(first_ + begin);
  const auto on_stream = [&](search::Interval own) {
    return search::Interval{origin + own.start, origin + own.end};
  };
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    const auto samples = std::span(tracks_[track]).subspan(begin, end - begin);
    if (std::ranges::count(samples, 0.0F) == std::ssize(samples)) continue;
    for (speakers::Voice& voice : find_(samples)) {
      voice.track = track;
      voice.move(on_stream, origin);
      voices_.push_back(std::move(voice));
    }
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
  speakers::label_words(roster_.add(std::exchange(voices_, {}), *options_, are_lines()), segments);
  for (Segment& segment : segments) {
    event.ending = &segment == &segments.back() ? ending : speaker;
    event.segment = std::move(segment);
    emit_(event);
  }
}

}  // namespace pinna::live
