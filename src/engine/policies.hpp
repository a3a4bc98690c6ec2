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

/// The windows that a worker can take now.
struct Capacity {
  std::size_t max_windows = 0;
  std::size_t min_windows = 1;  ///< Fewer are left waiting, unless their priority is raised.
  Priority min_priority = kDefaultPriority;
};

inline constexpr std::size_t kDiarizationBatch = 8;
/// A waiting window's priority rises by one for this many batches that are taken in its place.
inline constexpr std::size_t kBatchesPerPriority = 4;

/// Chooses among the waiting windows of the highest priority: the oldest, and those nearest to it
/// in length. At the default priority, it chooses none while readers are about to fill the batch.
std::vector<std::size_t> next_batch(const QueueState& state, std::size_t worker, Capacity capacity,
                                    const inference::Workload& workload, Time now);

/// The window that ages when a batch of this priority is taken. Only the oldest one below that
/// priority does, so that a backlog of files never goes ahead of live speech all at once.
std::optional<std::size_t> next_to_age(const QueueState& state, Priority taken);

/// `admission` is the most that its runner takes at once. One that works ahead takes that many as
/// soon as none of its windows is waiting, and fewer only to fill a batch that is half empty.
Capacity capacity_for(std::size_t holding, std::size_t batch_size, std::size_t admission,
                      bool works_ahead);

/// Nothing is submitted, open, waiting or in flight.
bool is_drained(const QueueState& state);

}  // namespace pinna::engine::policy
