#include "windowing/excerpt.hpp"

#include <algorithm>
#include <cmath>

#include "audio/source.hpp"

namespace pinna::windowing {
namespace {

using search::Interval;
using search::kSpeechSlack;

// In seconds. A segment with less speech than this beyond a removed pause has only overshot it.
constexpr double kMinSpeechSeconds = 0.3;

// The part of an interval that lies in one span, in recording time, and its seconds of speech.
struct SpanOverlap {
  Interval time;
  double speech = 0;
};

// Clamps the interval to the span's speech, since the margins hold no words.
SpanOverlap span_overlap(const inference::Window& window, Interval span, double shift,
                         Interval time) {
  SpanOverlap share;
  Interval spoken{span.end, span.start};
  for (const Interval& speech : window.speech) {
    if (overlap(speech, span) <= 0) continue;
    share.speech +=
        overlap({std::max(speech.start, span.start), std::min(speech.end, span.end)}, time);
    spoken = {std::min(spoken.start, speech.start - kSpeechSlack), speech.end + kSpeechSlack};
  }
  if (spoken.start < spoken.end) {
    span = {std::max(span.start, spoken.start), std::min(span.end, spoken.end)};
  }
  share.time = {std::clamp(time.start, span.start, span.end) + shift,
                std::clamp(time.end, span.start, span.end) + shift};
  return share;
}

std::vector<SpanOverlap> span_overlaps(const Excerpt& excerpt, Interval time) {
  std::vector<SpanOverlap> shares;
  std::int64_t first = 0;
  for (const Span& span : excerpt.spans) {
    const Interval within{audio::seconds(first), audio::seconds(first + span.length)};
    const bool is_last_chance = shares.empty() && &span == &excerpt.spans.back();
    if (time.start < within.end || is_last_chance) {
      shares.push_back(
          span_overlap(excerpt.window, within, audio::seconds(span.begin - first), time));
      if (time.end <= within.end) break;
    }
    first += span.length;
  }
  return shares;
}

}  // namespace

std::int64_t Excerpt::length() const {
  std::int64_t samples = 0;
  for (const Span& span : spans) samples += span.length;
  return samples;
}

Excerpt Excerpt::split(std::size_t first) {
  const auto cut = static_cast<std::int64_t>(first);
  Excerpt rest{.track = track, .end = end, .checksum = checksum, .order = order};
  rest.window.samples.assign(window.samples.begin() + cut, window.samples.end());
  window.samples.resize(first);

  std::int64_t left = cut;
  for (Span& span : spans) {
    const std::int64_t stays = std::min(left, span.length);
    if (stays < span.length) rest.spans.push_back({span.begin + stays, span.length - stays});
    span.length = stays;
    left -= stays;
  }
  std::erase_if(spans, [](const Span& span) { return span.length == 0; });
  end = rest.begin = rest.spans.empty() ? end : rest.spans.front().begin;

  const double time = audio::seconds(cut);
  rest.window.speech = search::speech_within(window.speech, {time, HUGE_VAL}, -time);
  window.speech = search::speech_within(window.speech, {0, time});
  return rest;
}

std::vector<Interval> Excerpt::parts_on_recording(Interval time) const {
  std::vector<Interval> parts;
  for (const SpanOverlap& share : span_overlaps(*this, time)) {
    if (share.speech >= kMinSpeechSeconds) parts.push_back(share.time);
  }
  return parts.empty() ? std::vector{word_on_recording(time)} : parts;
}

Interval Excerpt::on_recording(Interval time) const {
  const std::vector<Interval> parts = parts_on_recording(time);
  return {parts.front().start, parts.back().end};
}

// On a tie the later span wins: alignment gives a pause to the word that follows it.
Interval Excerpt::word_on_recording(Interval time) const {
  const std::vector<SpanOverlap> shares = span_overlaps(*this, time);
  return std::ranges::max_element(shares.rbegin(), shares.rend(), {}, &SpanOverlap::speech)->time;
}

}  // namespace pinna::windowing
