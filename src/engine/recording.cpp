#include "engine/recording.hpp"

#include <algorithm>

#include "audio/source.hpp"
#include "base/error.hpp"

namespace pinna::engine {

Recording::Recording(const Model& model, TranscribeOptions options,
                     std::function<void()> on_failure, JobExtras extras)
    : model_(model),
      options_(std::move(options)),
      on_failure_(std::move(on_failure)),
      extras_(std::move(extras)),
      window_options_(extras_.window_options ? *extras_.window_options
                                             : model.window_options(options_)) {
  for (const HeardWindow& heard : extras_.heard) {
    if (!heard.settled_language.empty()) set_language(heard.settled_language);
  }
}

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
    if (extras_.writer) extras_.writer->add(excerpt);
    HeardWindow window = make_heard_window(model_, excerpt, heard, options_);
    const bool is_last =
        total_samples_ && done_samples_ + excerpt.end - excerpt.begin ==
                              *total_samples_ * static_cast<std::int64_t>(assembler_.tracks());
    if (extras_.on_window && excerpt.checksum != 0 && !is_last) {
      window.settled_language = window_options().language;
      extras_.on_window(window);
    }
    take(excerpt, std::move(window));
  });
}

// A window counts only if its very samples were heard, so a changed file is heard anew.
bool Recording::resume(Excerpt& excerpt, std::size_t number) {
  if (!extras_.on_window) return false;
  excerpt.checksum = checksum_of(excerpt);
  while (may_start(number)) {
    const auto heard = std::ranges::find_if(extras_.heard, [&](const HeardWindow& window) {
      return window.checksum == excerpt.checksum && window.track == excerpt.track &&
             window.begin == excerpt.begin && window.length > 0;
    });
    if (heard == extras_.heard.end()) break;
    const bool is_whole = heard->length >= excerpt.length();
    Excerpt rest = is_whole ? Excerpt() : excerpt.split(heard->length);
    deliver([&] { take(excerpt, std::move(*heard)); });
    if (is_whole) {
      note_finished(number);
      return true;
    }
    excerpt = std::move(rest);
  }
  return false;
}

void Recording::take(const Excerpt& excerpt, HeardWindow heard) {
  std::ranges::move(heard.nbest, std::back_inserter(nbest_));
  if (!heard.segments.empty()) samples_by_language_[heard.language] += heard.length;
  done_samples_ += excerpt.end - excerpt.begin;
  announce(assembler_.add(excerpt.track, excerpt.begin, excerpt.end, std::move(heard.segments)));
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
  if (extras_.writer) {
    extras_.writer->finish(assembler_.position(), assembler_.tracks(), warnings_);
  }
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
  {
    const std::scoped_lock lock(state_mutex_);
    if (ended_) return false;
    outcome_ = std::move(outcome);
    ended_ = true;
    state_changed_.notify_all();
  }
  if (extras_.on_end) extras_.on_end();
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
