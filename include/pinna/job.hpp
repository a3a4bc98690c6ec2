#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "pinna/error.hpp"
#include "pinna/export.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

namespace api {
struct Access;
}
namespace engine {
class JobState;
}

/// A handle to a submitted recording. Its members may be called from any thread, even after the
/// `Transcriber` is destroyed. A job has ended once it has a transcript or an error and none of its
/// callbacks is running.
///
/// A moved-from job may be assigned to, cancelled and destroyed. Its other members throw
/// `invalid_argument`.
class PINNA_API Job {
 public:
  /// Construct a job that has already ended, as a placeholder for an input that needs no work or
  /// could not be submitted.
  explicit Job(Transcript transcript);
  explicit Job(const Error& error);

  Job(Job&& other) noexcept = default;
  /// Cancels the job that it replaces, as the destructor does.
  Job& operator=(Job&& other) noexcept;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// Cancels the job, and blocks while one of its callbacks runs on another thread, so whatever the
  /// callbacks refer to may be destroyed afterwards. Does not wait for the model.
  ~Job();

  /// Blocks until the job has ended. Returns its transcript, or throws its `Error`.
  [[nodiscard]] Transcript get() const;

  /// Waits at most `timeout`, and returns whether the job has ended.
  [[nodiscard]] bool wait_for(std::chrono::milliseconds timeout) const;

  /// Blocks until the next segment is ready. Each is returned once, in order. After the last one,
  /// returns nullopt or throws the `Error` that ended the job.
  [[nodiscard]] std::optional<Segment> next_segment() const;

  /// Waits at most `timeout`, and returns whether `next_segment` would return without blocking.
  [[nodiscard]] bool wait_for_segment(std::chrono::milliseconds timeout) const;

  /// For an event loop: calls `wake` now, and whenever `wait_for` or `wait_for_segment` may have
  /// become true. It runs on any thread, and must not block, throw or use the job.
  void on_ready(std::function<void()> wake) const;

  /// Ends the job with `cancelled` and drops its remaining work. Does nothing if it has ended.
  void cancel() const;

 private:
  friend struct api::Access;
  explicit Job(std::shared_ptr<engine::JobState> state);

  std::shared_ptr<engine::JobState> state_;
};

}  // namespace pinna
