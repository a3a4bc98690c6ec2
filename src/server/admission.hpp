#pragma once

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

 private:
  mutable std::mutex mutex_;
  int limit_;
  int active_ = 0;
  bool is_closed_ = false;
};

}  // namespace server
