#include "engine/intake.hpp"

#include "base/error.hpp"

namespace pinna::engine {

using audio::Flow;

Flow Intake::take_turn(std::uint64_t order) try {
  order_ = order;
  const std::size_t windows = windows_;
  const std::int64_t end = samples_ + static_cast<std::int64_t>(2 * limits_.longest);
  const auto* open = std::get_if<audio::Opener>(&input_);
  Flow flow = Flow::more;
  while (flow == Flow::more && windows_ == windows && samples_ < end && !job().ended()) {
    flow = open != nullptr ? read_samples(*open) : read_stored(*std::get<1>(input_));
  }
  return flow;
} catch (...) {
  job().fail(current_error());
  return Flow::ended;
}

// A source may not know its tracks until its first samples.
void Intake::announce(std::optional<double> seconds, std::size_t tracks) {
  announced_tracks_ = std::max<std::size_t>(tracks, 1);
  recording_->expect(seconds, source_ && source_->guesses_duration(), announced_tracks_);
}

Flow Intake::read_samples(const audio::Opener& open) {
  const Flow flow = clock_.time(&StageSeconds::reading, [&] {
    if (!source_)
      source_ = open({job().failure(), [&queue = queue_, order = order_] { queue.wake(order); }});
    return source_->read(tracks_);
  });
  if (flow == Flow::starved) {
    for (std::size_t track = 0; track < cutters_.size(); ++track) {
      hand_on(track, [&] { return cutters_[track].catch_up(); });
    }
    return flow;
  }
  if (announced_tracks_ < std::max<std::size_t>(tracks_.size(), 1)) {
    announce(source_->expected_duration(), tracks_.size());
  }
  const TranscribeOptions& options = recording_->options();
  while (cutters_.size() < tracks_.size()) {
    cutters_.emplace_back(limits_.longest,
                          options.vad ? std::optional(options.vad_threshold) : std::nullopt,
                          helpers_);
  }
  samples_ += tracks_.empty() ? 0 : std::ssize(tracks_.front());
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    hand_on(track, [&] { return cutters_[track].push(tracks_[track]); });
    tracks_[track].clear();
    if (flow == Flow::ended) hand_on(track, [&] { return cutters_[track].finish(); });
  }
  if (flow == Flow::ended) recording_->finish_reading(samples_, source_->warnings());
  return flow;
}

Flow Intake::read_stored(const EncodedFile& file) {
  if (announced_tracks_ == 0) announce(audio::seconds(file.samples), file.tracks);
  if (stored_ < file.excerpts.size()) {
    const StoredExcerpt& next = file.excerpts[stored_++];
    hand_on(clock_.time(&StageSeconds::reading, [&] { return read_excerpt(next); }));
  }
  if (stored_ < file.excerpts.size()) return Flow::more;
  recording_->finish_reading(file.samples, file.warnings);
  return Flow::ended;
}

void Intake::hand_on(std::size_t track, const std::function<std::vector<Excerpt>()>& cut) {
  for (Excerpt& excerpt : clock_.time(&StageSeconds::detecting, cut)) {
    excerpt.track = track;
    hand_on(std::move(excerpt));
  }
}

void Intake::hand_on(Excerpt excerpt) {
  if (!excerpt.window.encoding && !may_hold_speech(excerpt.window.samples, limits_)) {
    return recording_->add(excerpt, {});
  }
  const std::size_t number = windows_++;
  const std::int64_t begin = excerpt.begin;
  const bool is_done = recording_->resume(excerpt, number);
  if (is_done || excerpt.begin != begin) queue_.notify();  // It may have brought the language.
  if (is_done) return;
  const bool is_stored = excerpt.window.encoding.has_value();
  queue_.push(
      std::make_unique<Ticket>(Ticket{recording_, std::move(excerpt), order_, number, is_stored}));
}

}  // namespace pinna::engine
