#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <thread>
#include <variant>
#include <vector>

#include "base/process.hpp"
#include "pinna/error.hpp"
#include "pinna/transcript.hpp"

namespace pinna::engine {

/// The job state that a caller and the engine share: outcome and unread segments. Thread-safe.
///
/// A job has *settled* once it has ended and none of its callbacks is running. Callers wait for
/// that, since a callback may refer to their stack.
class JobState {
 public:
  /// `on_failure` runs on the thread that fails the job.
  explicit JobState(std::function<void()> on_failure = [] {})
      : on_failure_(std::move(on_failure)) {}

  /// Runs `work`, which may call the user's callbacks. Calls are serialised, and skipped once the
  /// job has ended. An exception from `work` fails the job.
  void deliver(const std::function<void()>& work);
  void publish(std::span<const Segment> segments);
  /// `succeed` and `fail` do nothing once the job has ended.
  void succeed(Transcript transcript);
  void fail(const Error& error);

  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] std::stop_token failure() const { return failure_.get_token(); }
  /// `notice` runs before any wait for the job returns, and must not call the job.
  void when_settled(std::function<void()> notice);

  /// These have the contracts of the `Job` methods of the same names.
  bool wait_for(std::chrono::milliseconds timeout) const;
  void wait() const { wait_for(std::chrono::milliseconds::max()); }
  [[nodiscard]] Transcript get() const;
  bool wait_for_segment(std::chrono::milliseconds timeout) const;
  std::optional<Segment> next_segment();
  void on_ready(std::function<void()> wake);

  const OwningProcess process;

 private:
  using Outcome = std::variant<Transcript, Error>;

  bool end(Outcome outcome);
  void notify_if_settled();
  [[nodiscard]] bool may_return() const;
  void throw_if_failed() const;

  std::function<void()> on_failure_;
  std::stop_source failure_;
  std::mutex delivery_mutex_;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::optional<std::thread::id> deliverer_;
  std::deque<Segment> unread_;
  std::vector<std::function<void()>> notices_;
  std::function<void()> wake_ = [] {};
  Outcome outcome_;
  std::atomic<bool> ended_{false};
};

}  // namespace pinna::engine
