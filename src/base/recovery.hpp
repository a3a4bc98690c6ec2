#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

#include "base/backoff.hpp"
#include "base/batch_limit.hpp"
#include "pinna/error.hpp"

namespace pinna {

/// What a batched loop does when a batch fails. It halves the batch, which finds a size that fits
/// in memory and also isolates an item that is at fault. The loop puts the items back in its queue.
class Recovery {
 public:
  static constexpr std::chrono::milliseconds kFirstPause{250};

  Recovery(std::size_t batch_size, std::chrono::milliseconds first_pause)
      : limit_(batch_size), pauses_(first_pause) {}

  /// The most items that the next batch may hold.
  [[nodiscard]] std::size_t batch_size() const { return limit_.current(); }

  void succeeded(std::size_t items);

  /// For a batch of several items.
  void shrink(const Error& error, std::size_t items);

  /// For a batch of one item. `lone_failures` is a count that the loop keeps with each item.
  /// Returns whether the item is to be given up.
  [[nodiscard]] bool failed_alone(const Error& error, int& lone_failures);

  /// How long to wait after `failed_alone`. One item that fails may be at fault itself. If the next
  /// fails too, the device is at fault, and a neighbour may have filled it only for a while.
  [[nodiscard]] std::optional<std::chrono::milliseconds> pause_after(const Error& error);

 private:
  void halve(const Error& error, std::size_t items);

  BatchLimit limit_;
  std::optional<BatchLimit> before_isolating_;
  int lone_failures_ = 0;  // Of all items, since the last success.
  Backoff pauses_;
};

}  // namespace pinna
