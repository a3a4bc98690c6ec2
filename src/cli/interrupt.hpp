#pragma once

#include <atomic>
#include <pinna/batch.hpp>

namespace cli {

/// Ctrl-C and SIGTERM end the process at once, however long the model's step. While one of these
/// exists the first of them waits, so that no output is left half written. One at a time.
class Uninterrupted {
 public:
  Uninterrupted();
  ~Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;

  /// What an interruption from now on writes to standard output, to close what is open there.
  void close_with(const char* literal) const;
};

/// While it exists, the first such signal only stops the job. The process dies of it at the end of
/// the scope, with no wait for the model's step.
class StopOnSignal {
 public:
  explicit StopOnSignal(pinna::BatchJob& job);
  ~StopOnSignal();
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;

  [[nodiscard]] bool has_come() const;

 private:
  Uninterrupted uninterrupted_;
};

/// From now on, the first such signal only sets `is_asked_to_finish`.
void finish_on_signal();
const std::atomic<bool>& is_asked_to_finish();

}  // namespace cli
