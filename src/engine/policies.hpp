// The queue's scheduling decisions, as pure functions of its state and a given time.

#pragma once

#include <optional>
#include <vector>

#include "engine/queue_state.hpp"

namespace pinna::engine::policy {

struct TimeSlice {
  bool is_newcomer = false;  ///< If set, read the first recording in `submitted`.
  std::size_t index = 0;     ///< Otherwise, the recording's index in `open`.

  friend bool operator==(const TimeSlice&, const TimeSlice&) = default;
};

/// The recording that a free reader should read next, if the look-ahead has capacity.
std::optional<TimeSlice> next_time_slice(const QueueState& state);

/// Where a newly planned window goes in the look-ahead.
std::size_t place_for(const QueueState& state, const QueuedWindow& window);

/// The workload that a worker in stage `current` should prepare for, or nullopt if none is due.
std::optional<inference::Workload> next_workload(const QueueState& state, std::size_t worker,
                                                 inference::Stage current, Time now);

/// Limits on the windows that a worker can take now.
struct Capacity {
  std::size_t max_windows = 0;
  std::size_t min_windows = 1;  ///< Fewer than this keep waiting, unless their priority is raised.
  Priority min_priority = kDefaultPriority;
  std::size_t joined_samples = 0;  ///< As in `inference::Admission`.
};

inline constexpr std::size_t kDiarizationBatch = 8;
/// A waiting window's priority rises by one for this many batches that are taken in its place.
inline constexpr std::size_t kBatchesPerPriority = 4;

/// Chooses among the waiting windows of the highest priority: the oldest, and those nearest to it
/// in length. At the default priority, it chooses none while readers are about to fill the batch,
/// unless the windows are to be joined, which gains less than the wait would cost.
std::vector<std::size_t> next_batch(const QueueState& state, std::size_t worker, Capacity capacity,
                                    const inference::Workload& workload, Time now);

/// The window that ages when a batch of this priority is taken. Only the oldest one below that
/// priority does, so that a backlog of files never goes ahead of live speech all at once.
std::optional<std::size_t> next_to_age(const QueueState& state, Priority taken);

/// A runner that works ahead takes a full admission once none of its windows waits for a row, and
/// fewer only to fill a batch that is half empty. For windows that it could join, a runner also
/// waits until its batch is half empty, or it would get them one by one as rows leave.
Capacity capacity_for(std::size_t holding, std::size_t batch_size, inference::Admission admission);

/// Nothing is submitted, open, waiting or in flight.
bool is_drained(const QueueState& state);

}  // namespace pinna::engine::policy
