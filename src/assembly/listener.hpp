#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assembly/window_transcript.hpp"
#include "audio/read_report.hpp"

namespace pinna::assembly {

/// How much of a recording has been read and transcribed.
struct Coverage {
  std::optional<double> expected_seconds;
  bool duration_is_estimate = false;
  std::size_t tracks = 1;
  std::int64_t done_samples = 0;        ///< Summed over all tracks.
  std::optional<std::int64_t> samples;  ///< The length of one track, set once reading ends.
  audio::ReadReport report;             ///< Set once reading ends.
  /// Like `done_samples`, for diarization windows. Unset without diarization.
  std::optional<std::int64_t> diarized_samples;
  double origin = 0;  ///< Seconds added to all times once the listeners have finished.

  [[nodiscard]] bool is_complete() const {
    return samples && done_samples == *samples * static_cast<std::int64_t>(tracks) &&
           diarized_samples.value_or(done_samples) == done_samples;
  }
};

/// Receives a recording's finished windows. Each event goes to the listeners in order, within
/// `JobState::deliver`, so an exception fails only that job.
class Listener {
 public:
  virtual ~Listener() = default;

  /// Called for each excerpt, in order of completion. `coverage` already includes the excerpt.
  virtual void take(const windowing::Excerpt& /*excerpt*/, const WindowTranscript& /*result*/,
                    const Coverage& /*coverage*/) {}
  /// Called for each diarization excerpt. The times in `voices` are relative to the recording.
  virtual void take_voices(const windowing::Excerpt& /*excerpt*/,
                           const speakers::Voices& /*voices*/) {}

  /// Called after `take`, `take_voices` and any other change of coverage.
  virtual void update(const Coverage& /*coverage*/) {}
  /// Adds this listener's part to the transcript. Not called if the job has failed.
  virtual void finish(const Coverage& /*coverage*/, Transcript& /*transcript*/) {}

  /// Returns an earlier run's result for this planned window, or for a prefix of it. The reader
  /// calls this outside `JobState::deliver`, so it may run concurrently with the other methods.
  virtual std::optional<WindowTranscript> recall(windowing::Excerpt& /*excerpt*/) const {
    return std::nullopt;
  }
};

using Listeners = std::vector<std::unique_ptr<Listener>>;

}  // namespace pinna::assembly
