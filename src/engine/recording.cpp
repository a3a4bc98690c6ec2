#include "engine/recording.hpp"

#include <algorithm>

#include "audio/source.hpp"
#include "base/error.hpp"
#include "engine/segments.hpp"

namespace pinna::engine {

Recording::Recording(const Model& model, TranscribeOptions options,
                     std::function<void()> on_failure, std::unique_ptr<EncodedWriter> writer)
    : model_(model),
      options_(std::move(options)),
      on_failure_(std::move(on_failure)),
      writer_(std::move(writer)),
      window_options_(model.window_options(options_)) {}

bool Recording::may_start(std::size_t window) const {
  const std::scoped_lock lock(state_mutex_);
  return !window_options_.detect_language || options_.language_per_window ||
         window == leading_window_;
}

void Recording::note_finished(std::size_t window) {
  const std::scoped_lock lock(state_mutex_);
  leading_window_ = window + 1;
}

WindowOptions Recording::window_options() const {
  const std::scoped_lock lock(state_mutex_);
  return window_options_;
}

void Recording::set_language(std::string language) {
  if (options_.language_per_window) return;
  const std::scoped_lock lock(state_mutex_);
  window_options_.language = std::move(language);
  window_options_.detect_language = false;
}

template <class Change>
void Recording::deliver(const Change& change) {
  const std::scoped_lock lock(delivery_mutex_);
  if (ended_) return;
  try {
    change();
    progress_.transcribed =
        audio::seconds(done_samples_) / static_cast<double>(assembler_.tracks());
    if (progress_.duration) {
      progress_.duration = std::max(*progress_.duration, progress_.transcribed);
    }
    if (options_.on_progress && !ended_) options_.on_progress(progress_);
    if (total_samples_ == assembler_.position()) complete();
  } catch (...) {
    fail(current_error());
  }
}

void Recording::expect_duration(std::optional<double> seconds) {
  deliver([&] { progress_.duration = seconds; });
}

void Recording::expect_tracks(std::size_t count) {
  const std::scoped_lock lock(delivery_mutex_);
  assembler_.set_tracks(count);
}

void Recording::add(const Excerpt& excerpt, const search::Hypothesis& heard) {
  deliver([&] {
    if (writer_) writer_->add(excerpt);
    auto segments = make_segments(model_, excerpt, heard, options_.word_timestamps);
    const int channel = options_.split_channels ? static_cast<int>(excerpt.track) + 1 : 0;
    for (Segment& segment : segments) {
      segment.channel = channel;
      if (options_.language_per_window) segment.language = heard.language;
    }
    if (options_.nbest > 0 && !heard.readings.empty()) {
      nbest_.emplace_back(make_nbest(excerpt, heard, options_.nbest)).channel = channel;
    }
    if (!segments.empty()) samples_by_language_[heard.language] += excerpt.length();
    done_samples_ += excerpt.end - excerpt.begin;
    announce(assembler_.add(excerpt.track, excerpt.begin, excerpt.end, std::move(segments)));
  });
}

void Recording::announce(std::span<const Segment> segments) {
  for (const Segment& segment : segments) {
    if (options_.on_segment && !ended_) options_.on_segment(segment);
  }
}

void Recording::complete() {
  announce(assembler_.finish());
  Transcript transcript = assembler_.take();
  transcript.duration = audio::seconds(assembler_.position());
  transcript.language = window_options().language;
  if (transcript.language.empty() && !samples_by_language_.empty()) {
    const auto samples = [](const auto& entry) { return entry.second; };
    transcript.language = std::ranges::max_element(samples_by_language_, {}, samples)->first;
  }
  if (writer_) writer_->finish(assembler_.position(), assembler_.tracks(), warnings_);
  transcript.warnings = std::move(warnings_);
  std::ranges::sort(nbest_, {},
                    [](const NbestList& list) { return std::pair(list.start, list.channel); });
  transcript.nbest = std::move(nbest_);
  end(std::move(transcript));
}

void Recording::finish_reading(std::int64_t samples, std::vector<std::string> warnings) {
  deliver([&] {
    total_samples_ = samples;
    progress_.duration = audio::seconds(samples);
    warnings_ = std::move(warnings);
  });
}

bool Recording::end(Outcome outcome) {
  const std::scoped_lock lock(state_mutex_);
  if (ended_) return false;
  outcome_ = std::move(outcome);
  ended_ = true;
  state_changed_.notify_all();
  return true;
}

void Recording::fail(const Error& error) {
  if (end(error)) on_failure_();
}

bool Recording::wait_for(std::chrono::milliseconds timeout) const {
  {
    std::unique_lock lock(state_mutex_);
    // A longer timeout would overflow the clock.
    timeout = std::min<std::chrono::milliseconds>(timeout, std::chrono::years(100));
    if (!state_changed_.wait_for(lock, timeout, [this] { return ended(); })) return false;
  }
  const std::scoped_lock callbacks_done(delivery_mutex_);
  return true;
}

void Recording::wait() const {
  wait_for(std::chrono::milliseconds::max());
}

Transcript Recording::get() const {
  wait();
  if (const auto* error = std::get_if<Error>(&outcome_)) throw Error(*error);
  return std::get<Transcript>(outcome_);
}

}  // namespace pinna::engine
