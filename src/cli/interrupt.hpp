#pragma once

#include <atomic>
#include <pinna/batch.hpp>

namespace cli {

/// SIGINT and SIGTERM end the process at once, even during a model step. This guard defers the
/// first signal so that no output is left half written. Only one guard may exist at a time.
class Uninterrupted {
 public:
  Uninterrupted();
  ~Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;

  /// Sets the text that a later signal writes to standard output, to close an open document.
  void close_with(const char* literal) const;
};

/// In this guard's scope, the first SIGINT or SIGTERM only stops the job. The signal is re-raised
/// at the end of the scope, without waiting for the model's current step.
class StopOnSignal {
 public:
  explicit StopOnSignal(pinna::BatchJob& job);
  ~StopOnSignal();
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;

  [[nodiscard]] bool was_signalled() const;

 private:
  Uninterrupted uninterrupted_;
};

/// After this call, the first SIGINT or SIGTERM only sets `is_asked_to_finish`.
void finish_on_signal();
const std::atomic<bool>& is_asked_to_finish();

}  // namespace cli
