// What the queue decides. Each is a plain function of its state, and of a given time.

#pragma once

#include <optional>
#include <vector>

#include "engine/queue_state.hpp"

namespace pinna::engine::policy {

struct TimeSlice {
  bool is_newcomer = false;  ///< Then it is the first of `submitted`.
  std::size_t index = 0;     ///< Otherwise, in `open`.

  friend bool operator==(const TimeSlice&, const TimeSlice&) = default;
};

/// What a free reader should read, if the look-ahead has room.
std::optional<TimeSlice> next_time_slice(const QueueState& state);

/// Where a newly planned window goes in the look-ahead.
std::size_t place_for(const QueueState& state, const QueuedWindow& window);

/// What a worker that is in the stage `current` should be ready for, if any window waits for it.
std::optional<inference::Workload> next_workload(const QueueState& state, std::size_t worker,
                                                 inference::Stage current, Time now);

/// Up to `capacity` windows: the oldest, and those nearest to it in length. None while a fuller
/// batch is on its way, or if they would be fewer than `least`. Urgent ones go alone, and at once.
std::vector<std::size_t> next_batch(const QueueState& state, std::size_t worker,
                                    std::size_t capacity, const inference::Workload& workload,
                                    Time now, std::size_t least = 1);

inline constexpr std::size_t kVoiceBatch = 8;

/// How many of the windows in which voices are sought a worker should take now, up to `capacity`.
std::size_t voice_windows_due(const QueueState& state, std::size_t worker, std::size_t capacity,
                              Time now);

/// How many windows a worker asks for.
struct Capacity {
  std::size_t most = 0;
  std::size_t least = 1;
};

/// `admission` is the most that its runner takes at once. One that works ahead takes that many as
/// soon as none of its windows is waiting, and fewer only to fill a batch that is half empty.
Capacity capacity_for(std::size_t holding, std::size_t batch_size, std::size_t admission,
                      bool works_ahead);

/// Nothing is submitted, open, waiting or in flight.
bool is_drained(const QueueState& state);

}  // namespace pinna::engine::policy
