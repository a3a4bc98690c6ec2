#include "server/live_session.hpp"

#include <algorithm>
#include <cmath>

#include "server/completeness.hpp"

namespace server {

LiveSession::LiveSession(Service& service, Wake wake, OnEvent on_event)
    : service_(service),
      wake_(std::move(wake)),
      on_event_(std::move(on_event)),
      permit_(service.admission.enter()),
      counted_(service.metrics) {}

void LiveSession::configure(ServedModel& model, const pinna::SampleLayout& layout,
                            const pinna::TranscribeOptions& options, double pause) {
  const pinna::LiveOptions live{.pause = pause, .real_time = true};
  if (stream_ && &model == model_ && layout == layout_) return stream_->update(options, live);
  next_stream_ = model.transcriber.live(layout, options, live);
  next_stream_->on_ready(wake_);
  finish([this, &model, layout] {
    if (std::exchange(model_, &model) != &model) lease_.reset();
    stream_ = std::exchange(next_stream_, std::nullopt);
    layout_ = layout;
    origin_ = seconds();
  });
}

pinna::LiveStream& LiveSession::stream() {
  if (!stream_) throw HttpError(400, "invalid_event", "audio came before its format");
  return *stream_;
}

bool LiveSession::is_busy() const {
  return held_audio_ || !after_flushes_.empty() || after_end_ ||
         (stream_ && !stream_->wait_for_room({}));
}

void LiveSession::push(std::string_view bytes) {
  const double bytes_a_second =
      static_cast<double>(bytes_of(layout_.format)) * layout_.rate * layout_.channels;
  const double total = seconds() + (static_cast<double>(bytes.size()) / bytes_a_second);
  if (const double limit = service_.options.max_audio_seconds; total > limit) {
    throw HttpError(413, "audio_too_long",
                    "the stream is over the limit of " + std::to_string(std::lround(limit)) + " s");
  }
  if (!permit_) permit_ = service_.admission.enter();
  stream();
  if (!lease_) {
    lease_ = std::make_unique<ModelPool::Lease>(service_.pool, *model_,
                                                ModelPool::Holder::live_session, wake_);
  }
  held_audio_ = bytes;
  counted_.audio_seconds = total;
  push_held_audio();
}

void LiveSession::push_held_audio() {
  if (!lease_ || !lease_->is_ready()) return;
  if (!held_audio_) return;
  const auto& bytes = *held_audio_;
  stream().push_bytes(bytes);
  held_audio_.reset();
  if (after_end_) stream().close();
}

void LiveSession::flush(Continuation then) {
  stream().flush();
  after_flushes_.push_back(std::move(then));
}

void LiveSession::discard(Continuation then) {
  stream().discard();
  after_flushes_.push_back(std::move(then));
}

void LiveSession::finish(Continuation then) {
  if (!stream_) return then();
  after_end_ = std::move(then);
  if (!held_audio_) stream_->close();
}

Time LiveSession::advance(Time now) {
  push_held_audio();
  while (stream_ && stream_->wait_for_event({})) {
    stalled_since_.reset();
    if (const auto event = stream_->next_event()) {
      pass_on(*event);
    } else {
      stream_.reset();
      std::exchange(after_end_, nullptr)();
    }
  }
  if (!stream_ || stream_->wait_for_room({})) {
    stalled_since_.reset();
    return Time::max();
  }
  const Time since = stalled_since_.value_or(now);
  stalled_since_ = since;
  if (now < since + service_.idle_timeout()) return since + service_.idle_timeout();
  throw HttpError(503, "overloaded", "the server cannot keep up with the stream");
}

void LiveSession::pass_on(const pinna::LiveEvent& event) {
  using enum pinna::LiveEvent::Type;
  if (event.type == flushed) {
    const Continuation then = std::move(after_flushes_.front());
    after_flushes_.pop_front();
    return then();
  }
  if (event.type == warning) {
    service_.log("warning: " + event.text);
    warnings_.push_back(event.text);
  } else if (event.type == gap) {
    pinna::Gap& added = gaps_.emplace_back(event.gap);
    added.start += origin_;
    added.end += origin_;
  }
  on_event_(event);
}

Json LiveSession::take_completeness(double until) {
  std::ranges::stable_sort(gaps_, {}, &pinna::Gap::start);
  const auto later = std::ranges::upper_bound(gaps_, until, {}, &pinna::Gap::start);
  Json json = completeness_json({gaps_.begin(), later}, std::exchange(warnings_, {}));
  gaps_.erase(gaps_.begin(), later);
  return json;
}

std::string continuation_of(const std::string& text, const std::string& addition) {
  if (text.empty() || addition.empty() || addition.starts_with(' ')) return addition;
  const pinna::Segment before{.text = text};
  return pinna::render_next(&before, {.text = addition});
}

}  // namespace server
