#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

#include "base/backoff.hpp"
#include "base/batch_limit.hpp"
#include "pinna/error.hpp"

namespace pinna {

/// The policy for a failed batch. Halving the batch finds a size that fits in memory, and also
/// isolates a bad item. The calling loop must requeue the items.
class Recovery {
 public:
  static constexpr std::chrono::milliseconds kFirstPause{250};

  Recovery(std::size_t batch_size, std::chrono::milliseconds first_pause)
      : limit_(batch_size), pauses_(first_pause) {}

  /// The maximum size of the next batch.
  [[nodiscard]] std::size_t batch_size() const { return limit_.current(); }

  void succeeded(std::size_t items);

  /// Records the failure of a batch of several items.
  void shrink(const Error& error, std::size_t items);

  /// Records the failure of a batch of one item. `lone_failures` is a count that the loop keeps
  /// with each item. Returns true if the item should be failed instead of retried.
  [[nodiscard]] bool failed_alone(const Error& error, int& lone_failures);

  /// How long to wait after `failed_alone`, if at all. One failing item may itself be bad. If the
  /// next fails too, the device is the cause, and another process may have filled it only briefly.
  [[nodiscard]] std::optional<std::chrono::milliseconds> pause_after(const Error& error);

 private:
  void halve(const Error& error, std::size_t items);

  BatchLimit limit_;
  std::optional<BatchLimit> before_isolating_;
  int lone_failures_ = 0;  // Single-item failures since the last success, over all items.
  Backoff pauses_;
};

}  // namespace pinna
