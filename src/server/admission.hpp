#pragma once

#include <chrono>
#include <memory>
#include <mutex>

namespace server {

/// Counts the requests in hand, from their first byte to their last.
class Admission {
 public:
  using Place = std::shared_ptr<void>;

  explicit Admission(int most) : most_(most) {}

  /// The request counts until its place is destroyed. Throws a `Refusal` if there is none.
  Place enter();
  /// Lets no more in.
  void close();

  [[nodiscard]] int in_hand() const;
  /// 0 while there are any.
  [[nodiscard]] double idle_seconds() const;

 private:
  using Clock = std::chrono::steady_clock;

  mutable std::mutex mutex_;
  int most_;
  int in_hand_ = 0;
  bool is_closed_ = false;
  Clock::time_point last_left_ = Clock::now();
};

}  // namespace server
