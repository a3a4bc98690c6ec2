#pragma once

#include <cstddef>

namespace pinna {

/// An adaptive batch size. A failure halves it, and a run of successes probes a larger size. Each
/// failed probe doubles the wait before the next.
class BatchLimit {
 public:
  explicit BatchLimit(std::size_t ceiling) : ceiling_(ceiling), current_(ceiling) {}

  [[nodiscard]] std::size_t current() const { return current_; }

  void failed(std::size_t batch);
  void succeeded(std::size_t items);

 private:
  static constexpr std::size_t kMinProbeInterval = 4;
  static constexpr std::size_t kMaxProbeInterval = 256;

  std::size_t ceiling_;
  std::size_t current_;
  std::size_t probe_interval_ = kMinProbeInterval;  // Batches between probes.
  std::size_t since_change_ = 0;
  bool probing_ = false;
};

}  // namespace pinna
