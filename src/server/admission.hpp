#pragma once

#include <chrono>
#include <memory>
#include <mutex>

namespace server {

/// Limits how many requests and live sessions are active at once. Thread-safe.
class Admission {
 public:
  /// A request is active until its permit is destroyed.
  using Permit = std::shared_ptr<void>;

  explicit Admission(int limit) : limit_(limit) {}

  /// Throws an `HttpError` if the limit has been reached, or after `close`.
  Permit enter();
  void close();

  [[nodiscard]] int active() const;
  /// The time since the last request ended, or 0 while any is active.
  [[nodiscard]] double idle_seconds() const;

 private:
  using Clock = std::chrono::steady_clock;

  mutable std::mutex mutex_;
  int limit_;
  int active_ = 0;
  bool is_closed_ = false;
  Clock::time_point last_left_ = Clock::now();
};

}  // namespace server
