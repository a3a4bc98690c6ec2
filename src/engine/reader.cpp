#include "engine/reader.hpp"

#include <deque>

#include "base/error.hpp"
#include "engine/track_cutter.hpp"

namespace pinna::engine {
namespace {

class Reading {
 public:
  Reading(WorkQueue& queue, const WindowLimits& limits, StageClock& clock,
          std::shared_ptr<Recording> recording)
      : queue_(queue), limits_(limits), clock_(clock), recording_(std::move(recording)) {}

  void read(audio::Source& source) {
    recording_->expect_duration(source.expected_duration());
    audio::Tracks tracks;
    std::int64_t samples = 0;
    for (bool more = true; more;) {
      if (recording_->ended()) return;
      more = clock_.time(&StageSeconds::reading, [&] { return source.read(tracks); });
      if (cutters_.size() < tracks.size()) open_tracks(tracks.size());
      samples += tracks.empty() ? 0 : std::ssize(tracks.front());
      for (std::size_t track = 0; track < tracks.size(); ++track) {
        hand_on(track, [&] { return cutters_[track].push(tracks[track]); });
        tracks[track].clear();
      }
    }
    for (std::size_t track = 0; track < cutters_.size(); ++track) {
      hand_on(track, [&] { return cutters_[track].finish(); });
    }
    recording_->finish_reading(samples, source.warnings());
  }

  void read(const EncodedFile& file) {
    recording_->expect_duration(audio::seconds(file.samples));
    recording_->expect_tracks(file.tracks);
    for (const StoredExcerpt& stored : file.excerpts) {
      if (recording_->ended()) return;
      hand_on(clock_.time(&StageSeconds::reading, [&] { return read_excerpt(stored); }));
    }
    recording_->finish_reading(file.samples, file.warnings);
  }

 private:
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
  std::deque<TrackCutter> cutters_;
  std::size_t windows_ = 0;
};

}  // namespace

void read_submissions(WorkQueue& queue, const WindowLimits& limits, StageClock& clock) {
  while (const auto submission = queue.next_submission()) {
    Recording& recording = *submission->recording;
    try {
      Reading reading(queue, limits, clock, submission->recording);
      if (const auto* open = std::get_if<audio::Opener>(&submission->input)) {
        reading.read(*clock.time(&StageSeconds::reading,
                                 [&] { return (*open)([&] { return recording.ended(); }); }));
      } else {
        reading.read(*std::get<std::shared_ptr<const EncodedFile>>(submission->input));
      }
    } catch (...) {
      recording.fail(current_error());
    }
  }
}

}  // namespace pinna::engine
