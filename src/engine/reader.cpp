#include "engine/reader.hpp"

#include <deque>
#include <map>

#include "base/error.hpp"
#include "engine/track_cutter.hpp"

namespace pinna::engine {
namespace {

class Reading {
 public:
  Reading(WorkQueue& queue, const WindowLimits& limits, StageClock& clock,
          const Submission& submission)
      : queue_(queue), limits_(limits), clock_(clock), recording_(submission.recording) {
    if (const auto* open = std::get_if<audio::Opener>(&submission.input)) {
      source_ = clock.time(&StageSeconds::reading,
                           [&] { return (*open)([this] { return recording_->ended(); }); });
      recording_->expect_duration(source_->expected_duration());
    } else {
      file_ = std::get<std::shared_ptr<const EncodedFile>>(submission.input);
      recording_->expect_duration(audio::seconds(file_->samples));
      recording_->expect_tracks(file_->tracks);
    }
  }

  /// Reads up to the next window, or past as much without one. False once there is no more.
  bool take_turn() {
    const std::size_t windows = windows_;
    const std::int64_t end = samples_ + static_cast<std::int64_t>(2 * limits_.longest);
    while (windows_ == windows && samples_ < end) {
      if (recording_->ended() || !(source_ ? read_samples() : read_stored())) return false;
    }
    return true;
  }

 private:
  bool read_samples() {
    const bool more = clock_.time(&StageSeconds::reading, [&] { return source_->read(tracks_); });
    if (cutters_.size() < tracks_.size()) open_tracks(tracks_.size());
    samples_ += tracks_.empty() ? 0 : std::ssize(tracks_.front());
    for (std::size_t track = 0; track < tracks_.size(); ++track) {
      hand_on(track, [&] { return cutters_[track].push(tracks_[track]); });
      tracks_[track].clear();
      if (!more) hand_on(track, [&] { return cutters_[track].finish(); });
    }
    if (!more) recording_->finish_reading(samples_, source_->warnings());
    return more;
  }

  bool read_stored() {
    if (stored_ < file_->excerpts.size()) {
      const StoredExcerpt& next = file_->excerpts[stored_++];
      hand_on(clock_.time(&StageSeconds::reading, [&] { return read_excerpt(next); }));
    }
    const bool more = stored_ < file_->excerpts.size();
    if (!more) recording_->finish_reading(file_->samples, file_->warnings);
    return more;
  }

  void open_tracks(std::size_t count) {
    const TranscribeOptions& options = recording_->options();
    const auto threshold = options.vad ? std::optional(options.vad_threshold) : std::nullopt;
    while (cutters_.size() < count) cutters_.emplace_back(limits_.longest, threshold);
    recording_->expect_tracks(count);
  }

  template <class Cut>
  void hand_on(std::size_t track, const Cut& cut) {
    for (Excerpt& excerpt : clock_.time(&StageSeconds::detecting, cut)) {
      excerpt.track = track;
      hand_on(std::move(excerpt));
    }
  }

  void hand_on(Excerpt excerpt) {
    if (excerpt.window.encoding || may_hold_speech(excerpt.window.samples, limits_)) {
      const std::size_t number = windows_++;
      if (recording_->resume(excerpt, number)) return;
      queue_.push(std::make_unique<Ticket>(
          Ticket{.recording = recording_, .excerpt = std::move(excerpt), .number = number}));
    } else {
      recording_->add(excerpt, {});
    }
  }

  WorkQueue& queue_;
  WindowLimits limits_;
  StageClock& clock_;
  std::shared_ptr<Recording> recording_;
  std::unique_ptr<audio::Source> source_;  // Either this or the next.
  std::shared_ptr<const EncodedFile> file_;
  audio::Tracks tracks_;
  std::deque<TrackCutter> cutters_;
  std::int64_t samples_ = 0;
  std::size_t stored_ = 0;
  std::size_t windows_ = 0;
};

}  // namespace

void read_submissions(WorkQueue& queue, const WindowLimits& limits, StageClock& clock) {
  std::map<const Recording*, Reading> open;
  while (const auto turn = queue.next_turn()) {
    Recording* recording = turn->recording.get();
    try {
      Reading& reading = open.try_emplace(recording, queue, limits, clock, *turn).first->second;
      if (reading.take_turn()) continue;
    } catch (...) {
      recording->fail(current_error());
    }
    open.erase(recording);
    queue.end_reading(turn->recording);
  }
}

}  // namespace pinna::engine
