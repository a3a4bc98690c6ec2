#pragma once

#include <algorithm>
#include <chrono>

namespace pinna {

/// Exponential backoff: the delay doubles each time, up to 256 times the first.
class Backoff {
 public:
  explicit Backoff(std::chrono::milliseconds first) : first_(first) {}

  std::chrono::milliseconds next() {
    count_ = std::min(count_ + 1, kSteps);
    return first_ * (1 << (count_ - 1));
  }
  /// Whether `next` has returned the maximum delay.
  [[nodiscard]] bool is_exhausted() const { return count_ == kSteps; }
  void reset() { count_ = 0; }

 private:
  static constexpr int kSteps = 9;

  std::chrono::milliseconds first_;
  int count_ = 0;
};

}  // namespace pinna
