#include "engine/policies.hpp"

#include <algorithm>

namespace pinna::engine::policy {
namespace {

using Status = QueuedRecording::Status;

std::size_t count_open(const QueueState& state, Status status) {
  return std::ranges::count(state.open, status, &QueuedRecording::status);
}

bool is_staged(const QueueState& state) {
  return state.options.staged_bytes > 0;
}

std::size_t batch_total(const QueueState& state) {
  std::size_t total = 0;
  for (const WorkerLoad& worker : state.workers) total += worker.batch_size;
  return total;
}

bool has_encoded_enough(const QueueState& state) {
  constexpr std::size_t kMaxStagedWindows = 2048;
  if (!is_staged(state)) return false;
  std::size_t bytes = 0;
  for (const QueuedWindow& window : state.windows) bytes += window.encoded_bytes;
  return bytes >= state.options.staged_bytes || state.windows.size() >= kMaxStagedWindows;
}

bool is_diarization(const QueuedWindow& window) {
  return window.stage == inference::Stage::speakers;
}

// Live windows come from no reader, so counting them would let streams shut files out.
bool is_in_look_ahead(const QueuedWindow& window) {
  return window.priority == kDefaultPriority && !is_diarization(window);
}

// `promised` is the number of windows that readers are still working on. Each counts as a full
// window, but they never fill the look-ahead alone, since those readers may be stuck.
bool look_ahead_is_full(const QueueState& state, std::size_t promised) {
  if (has_encoded_enough(state)) return true;
  std::size_t windows = 0;
  std::size_t samples = promised * state.longest_window;
  for (const QueuedWindow& window : state.windows) {
    if (!is_in_look_ahead(window)) continue;
    if (is_staged(state) && window.stage == inference::Stage::decode) continue;
    ++windows;
    samples += window.samples;
  }
  const std::size_t batches = batch_total(state);
  // Short windows are cheap to hold and gain most from sorting, so more of them may wait.
  return windows > 0 &&
         (windows + promised >= 4 * batches || samples >= batches * state.longest_window);
}

// The first windows of a few new recordings may exceed the look-ahead, but not enough of them to
// keep it full by themselves.
bool newcomer_may_overflow(const QueueState& state) {
  const std::size_t firsts = std::ranges::count_if(state.windows, [](const QueuedWindow& window) {
    return is_in_look_ahead(window) && window.number == 0;
  });
  return !has_encoded_enough(state) &&
         2 * (firsts + count_open(state, Status::being_read)) < batch_total(state);
}

bool readers_will_bring_more(const QueueState& state, bool counts_starved, Time now) {
  const std::size_t uncounted = counts_starved ? 0 : count_open(state, Status::starved);
  return (state.open.size() > uncounted || !state.submitted.empty()) &&
         !look_ahead_is_full(state, 0) && now < state.last_arrival + state.options.patience;
}

bool is_ready(const QueuedWindow& window) {
  return window.stage == inference::Stage::encode || !window.awaits_language;
}

Priority aged_priority(const QueuedWindow& window) {
  return window.priority + (window.age / kBatchesPerPriority);
}

Priority top_priority(const QueueState& state) {
  Priority top = kDefaultPriority;
  for (const QueuedWindow& window : state.windows) {
    if (is_ready(window)) top = std::max(top, aged_priority(window));
  }
  return top;
}

bool may_start(const QueuedWindow& window, inference::Stage stage, Priority top) {
  return window.stage == stage && is_ready(window) && aged_priority(window) == top;
}

// Without this, the first worker would take all of a small job and leave the others idle.
std::size_t fair_share(const QueueState& state, std::size_t worker, std::size_t eligible) {
  std::size_t awake = 0;
  std::size_t total = eligible;
  for (const WorkerLoad& load : state.workers) {
    awake += load.is_resting ? 0 : 1;
    total += load.holding;
  }
  const std::size_t share = (total + awake - 1) / std::max<std::size_t>(awake, 1);
  return share - std::min(share, state.workers[worker].holding);
}

// Keeps the first window, and those after it that fit in `samples` if each counts as the longest.
void keep_joinable(const QueueState& state, std::size_t samples, std::vector<std::size_t>& chosen) {
  std::size_t longest = 0;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    longest = std::max(longest, state.windows[chosen[i]].samples);
    if (i > 0 && (i + 1) * longest > samples) chosen.resize(i);
  }
}

}  // namespace

// Starved recordings are not counted, so they never block others.
std::optional<TimeSlice> next_time_slice(const QueueState& state) {
  const bool interleaves = state.options.interleave > 1;
  std::optional<TimeSlice> next_open;
  for (std::size_t i = 0; i < state.open.size(); ++i) {
    if (state.open[i].status != Status::ready) continue;
    if (!next_open || (!interleaves && state.open[i].order < state.open[next_open->index].order)) {
      next_open = TimeSlice{.index = i};
    }
  }
  const TimeSlice newcomer{.is_newcomer = true};
  const bool has_place =
      interleaves && !state.submitted.empty() &&
      state.open.size() - count_open(state, Status::starved) < state.options.interleave;
  // Diarization holds the readers up only until a worker's next turn, so batches wait through it.
  const std::size_t for_speakers = std::ranges::count_if(state.windows, is_diarization);
  if (for_speakers >= kDiarizationBatch * state.workers.size() ||
      look_ahead_is_full(state, count_open(state, Status::being_read))) {
    return has_place && newcomer_may_overflow(state) ? std::optional(newcomer) : std::nullopt;
  }
  if (!next_open) return state.submitted.empty() ? std::nullopt : std::optional(newcomer);
  return has_place && !state.newcomer_was_last ? newcomer : next_open;
}

std::size_t place_for(const QueueState& state, const QueuedWindow& window) {
  if (!is_in_look_ahead(window)) return state.windows.size();
  const std::size_t batches = batch_total(state);
  const auto lets_pass = [&](const QueuedWindow& waiting) {
    if (!is_in_look_ahead(waiting)) return true;
    if (state.options.interleave == 1) return waiting.order > window.order;
    // Overtaking is limited, or a stream of short recordings would starve a long one.
    return window.number == 0 && waiting.number > 0 && waiting.overtaken < batches;
  };
  std::size_t place = state.windows.size();
  while (place > 0 && lets_pass(state.windows[place - 1])) --place;
  return place;
}

// Changing stage may reload model parts, so a worker stays in its stage while it has work there. In
// a staged run, an encoding worker even waits briefly for a starved pipe.
std::optional<inference::Workload> next_workload(const QueueState& state, std::size_t worker,
                                                 inference::Stage current, Time now) {
  const Priority top = top_priority(state);
  const auto has_work = [&](inference::Stage stage) {
    return std::ranges::any_of(state.windows,
                               [&](const auto& window) { return may_start(window, stage, top); });
  };
  const bool gathers = is_staged(state) && current == inference::Stage::encode;
  if (state.workers[worker].is_resting ||
      (gathers && top == kDefaultPriority && !has_work(current) &&
       readers_will_bring_more(state, true, now))) {
    return std::nullopt;
  }
  for (const inference::Stage stage :
       {gathers && has_encoded_enough(state) ? inference::Stage::decode : current,
        inference::Stage::both, inference::Stage::encode, inference::Stage::decode}) {
    if (!has_work(stage)) continue;
    return inference::Workload{
        stage, std::ranges::max_element(state.windows, {}, &QueuedWindow::beam_size)->beam_size};
  }
  return std::nullopt;
}

std::vector<std::size_t> next_batch(const QueueState& state, std::size_t worker, Capacity capacity,
                                    const inference::Workload& workload, Time now) {
  const Priority top = top_priority(state);
  if (capacity.max_windows == 0 || top < capacity.min_priority || state.workers[worker].is_resting)
    return {};
  std::vector<std::size_t> eligible;
  bool leaves_others = false;
  for (std::size_t i = 0; i < state.windows.size(); ++i) {
    const QueuedWindow& window = state.windows[i];
    if (may_start(window, workload.stage, top) && window.beam_size <= workload.beam_size) {
      eligible.push_back(i);
    } else if (is_diarization(window) == (workload.stage == inference::Stage::speakers)) {
      leaves_others = true;
    }
  }
  const bool can_wait = top == kDefaultPriority;
  const bool could_fill = can_wait && capacity.joined_samples == 0 &&
                          eligible.size() < capacity.max_windows && !leaves_others;
  if (eligible.empty() || (could_fill && readers_will_bring_more(state, false, now))) return {};

  const std::size_t oldest = state.windows[eligible.front()].samples;
  std::ranges::stable_sort(eligible, {}, [&](std::size_t i) {
    const auto [shorter, longer] = std::minmax(state.windows[i].samples, oldest);
    return longer - shorter;
  });
  eligible.resize(std::min(
      {eligible.size(), capacity.max_windows, fair_share(state, worker, eligible.size())}));
  if (capacity.joined_samples > 0) keep_joinable(state, capacity.joined_samples, eligible);
  const bool goes_alone = capacity.joined_samples > 0 && 2 * oldest > capacity.joined_samples;
  if (can_wait && !goes_alone && eligible.size() < capacity.min_windows) eligible.clear();
  return eligible;
}

std::optional<std::size_t> next_to_age(const QueueState& state, Priority taken) {
  const auto oldest = std::ranges::find_if(state.windows, [&](const QueuedWindow& window) {
    return is_ready(window) && window.priority < taken;
  });
  if (oldest == state.windows.end()) return std::nullopt;
  return oldest - state.windows.begin();
}

// A batch size of one means that recovery is isolating a window or memory is short, so the runner
// does not work ahead.
Capacity capacity_for(std::size_t holding, std::size_t batch_size, inference::Admission admission) {
  if (holding > batch_size) return {};
  const bool is_half_empty = 2 * holding <= batch_size;
  if (admission.works_ahead && batch_size > 1) {
    const std::size_t full = std::min(batch_size, admission.max_windows);
    return {full, is_half_empty ? 1 : full};
  }
  return {.max_windows = std::min(batch_size - holding, admission.max_windows),
          .min_windows = admission.joined_samples > 0 && !is_half_empty ? batch_size : 1,
          .joined_samples = admission.joined_samples};
}

bool is_drained(const QueueState& state) {
  return state.submitted.empty() && state.open.empty() && state.windows.empty() &&
         std::ranges::all_of(state.workers,
                             [](const WorkerLoad& load) { return load.holding == 0; });
}

}  // namespace pinna::engine::policy
