#include "server/live_session.hpp"

#include <algorithm>

#include "server/refusal.hpp"
#include "server/wholeness.hpp"

namespace server {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

LiveSession::~LiveSession() {
  service_.metrics.count(status, std::chrono::duration<double>(Clock::now() - start_).count(),
                         seconds_);
}

void LiveSession::start(const pinna::SampleLayout& layout, const pinna::TranscribeOptions& options,
                        double pause) {
  auto next = service_.transcriber.live(layout, options, {.pause = pause, .real_time = true});
  finish();
  stream_ = std::move(next);
  earlier_seconds_ = seconds_;
  bytes_a_second_ = static_cast<double>(bytes_of(layout.format)) * layout.rate * layout.channels;
}

void LiveSession::push(std::string_view bytes) {
  if (!stream_) throw Refusal(400, "invalid_event", "audio came before its format");
  pinna::LiveStream& stream = *stream_;
  const double seconds = seconds_ + (static_cast<double>(bytes.size()) / bytes_a_second_);
  if (seconds > service_.options.max_audio_seconds) {
    throw Refusal(413, "audio_too_long",
                  "the stream is over the limit of " +
                      std::to_string(std::lround(service_.options.max_audio_seconds)) + " s");
  }
  const auto deadline = Clock::now() + std::chrono::seconds(service_.options.idle_timeout);
  while (!stream.wait_for_room(20ms)) {
    pass_on_events();
    if (Clock::now() > deadline)
      throw Refusal(503, "overloaded", "the server cannot keep up with the stream");
  }
  stream.push_bytes(bytes);
  seconds_ = seconds;
  pass_on_events();
}

void LiveSession::flush() {
  if (stream_) stream_->flush();
  pass_on_until_flushed();
}

void LiveSession::discard() {
  if (stream_) stream_->discard();
  pass_on_until_flushed();
}

void LiveSession::finish() {
  if (stream_) stream_->close();
  pass_on_until_flushed();
  stream_.reset();
}

void LiveSession::pass_on_until_flushed() {
  while (const auto event = stream_ ? stream_->next_event() : std::nullopt) {
    if (event->type == pinna::LiveEvent::Type::flushed) return;
    pass_on(*event);
  }
}

void LiveSession::pass_on_events() {
  while (const auto event =
             stream_ && stream_->wait_for_event(0ms) ? stream_->next_event() : std::nullopt)
    pass_on(*event);
}

void LiveSession::pass_on(const pinna::LiveEvent& event) {
  if (event.type == pinna::LiveEvent::Type::warning) {
    service_.say("warning: " + event.text);
    warnings_.push_back(event.text);
  } else if (event.type == pinna::LiveEvent::Type::gap) {
    pinna::Gap& gap = gaps_.emplace_back(event.gap);
    gap.start += earlier_seconds_;
    gap.end += earlier_seconds_;
  }
  on_event_(event);
}

Json LiveSession::take_wholeness(double until) {
  std::ranges::stable_sort(gaps_, {}, &pinna::Gap::start);
  const auto later = std::ranges::upper_bound(gaps_, until, {}, &pinna::Gap::start);
  Json json = wholeness_json({gaps_.begin(), later}, std::exchange(warnings_, {}));
  gaps_.erase(gaps_.begin(), later);
  return json;
}

}  // namespace server
