#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assembly/window_transcript.hpp"
#include "audio/read_report.hpp"

namespace pinna::assembly {

/// How far a recording is.
struct Coverage {
  std::optional<double> expected_seconds;
  bool expectation_is_guess = false;
  std::size_t tracks = 1;
  std::int64_t done_samples = 0;        ///< Over all tracks.
  std::optional<std::int64_t> samples;  ///< Of one track, once all is read.
  audio::ReadReport report;             ///< Likewise.
  /// Like `done_samples`, for the windows in which voices are sought, if they are.
  std::optional<std::int64_t> voiced_samples;
  double origin = 0;  ///< It is added to all times once the listeners are done.

  [[nodiscard]] bool is_complete() const {
    return samples && done_samples == *samples * static_cast<std::int64_t>(tracks) &&
           voiced_samples.value_or(done_samples) == done_samples;
  }
};

/// Takes a recording's finished windows. Each event goes to the listeners in their order, within
/// `JobState::deliver`, so an exception fails the job alone.
class Listener {
 public:
  virtual ~Listener() = default;

  /// For each excerpt, in the order that they finish. `coverage` includes it.
  virtual void take(const windowing::Excerpt& /*excerpt*/, const WindowTranscript& /*heard*/,
                    const Coverage& /*coverage*/) {}
  /// Likewise for each of the excerpts in which voices are sought. Their times are the recording's.
  virtual void take_voices(const windowing::Excerpt& /*excerpt*/,
                           const speakers::Voices& /*voices*/) {}

  /// After each of those, and any other change.
  virtual void update(const Coverage& /*coverage*/) {}
  /// Adds its share to the transcript, unless the job has failed.
  virtual void finish(const Coverage& /*coverage*/, Transcript& /*transcript*/) {}

  /// What an earlier run made of this planned window, or of its start. Unlike the others, it is
  /// called by the recording's reader, beside them.
  virtual std::optional<WindowTranscript> recall(windowing::Excerpt& /*excerpt*/) const {
    return std::nullopt;
  }
};

using Listeners = std::vector<std::unique_ptr<Listener>>;

}  // namespace pinna::assembly
