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
  constexpr std::size_t kMostWindows = 2048;
  if (!is_staged(state)) return false;
  std::size_t bytes = 0;
  for (const QueuedWindow& window : state.windows) bytes += window.encoded_bytes;
  return bytes >= state.options.staged_bytes || state.windows.size() >= kMostWindows;
}

// `promised` more windows count as full ones. They never fill it alone, since their readers may be
// stuck.
bool look_ahead_is_full(const QueueState& state, std::size_t promised) {
  if (has_encoded_enough(state) || state.voice_windows.size() >= kVoiceBatch * state.workers.size())
    return true;
  std::size_t windows = 0;
  std::size_t samples = promised * state.longest_window;
  for (const QueuedWindow& window : state.windows) {
    if (is_staged(state) && window.stage == inference::Stage::decode) continue;
    ++windows;
    samples += window.samples;
  }
  const std::size_t batches = batch_total(state);
  // Short windows are cheap to hold and gain most from sorting, so more of them may wait.
  return windows > 0 &&
         (windows + promised >= 4 * batches || samples >= batches * state.longest_window);
}

// A few newcomers may exceed the look-ahead, but too few to keep it full by themselves.
bool newcomer_may_overflow(const QueueState& state) {
  const std::size_t firsts = std::ranges::count(state.windows, 0, &QueuedWindow::number);
  return !has_encoded_enough(state) &&
         2 * (firsts + count_open(state, Status::being_read)) < batch_total(state);
}

bool readers_will_bring_more(const QueueState& state, bool counts_starved, Time now) {
  const std::size_t uncounted = counts_starved ? 0 : count_open(state, Status::starved);
  return (state.open.size() > uncounted || !state.submitted.empty()) &&
         !look_ahead_is_full(state, 0) && now < state.last_arrival + state.options.patience;
}

bool may_start(const QueuedWindow& window, inference::Stage stage) {
  return window.stage == stage && (stage == inference::Stage::encode || !window.awaits_language);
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

}  // namespace

// A starved recording counts for nothing here, so it holds no other up.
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
  if (look_ahead_is_full(state, count_open(state, Status::being_read))) {
    return has_place && newcomer_may_overflow(state) ? std::optional(newcomer) : std::nullopt;
  }
  if (!next_open) return state.submitted.empty() ? std::nullopt : std::optional(newcomer);
  return has_place && !state.newcomer_was_last ? newcomer : next_open;
}

std::size_t place_for(const QueueState& state, const QueuedWindow& window) {
  const std::size_t batches = batch_total(state);
  const auto lets_pass = [&](const QueuedWindow& waiting) {
    if (state.options.interleave == 1) return waiting.order > window.order;
    // A window lets only so many pass, or a stream of short recordings would starve a long one.
    return window.number == 0 && waiting.number > 0 && waiting.overtaken < batches;
  };
  std::size_t place = state.windows.size();
  while (place > 0 && lets_pass(state.windows[place - 1])) --place;
  return place;
}

// A change of stage may reload parts, so a worker keeps to its own while it can, and a staged one
// even waits a little for a pipe.
std::optional<inference::Workload> next_workload(const QueueState& state, std::size_t worker,
                                                 inference::Stage current, Time now) {
  const auto has_work = [&](inference::Stage stage) {
    return std::ranges::any_of(state.windows,
                               [&](const auto& window) { return may_start(window, stage); });
  };
  const bool gathers = is_staged(state) && current == inference::Stage::encode;
  if (state.workers[worker].is_resting ||
      (gathers && !has_work(current) && readers_will_bring_more(state, true, now))) {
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

std::vector<std::size_t> next_batch(const QueueState& state, std::size_t worker,
                                    std::size_t capacity, const inference::Workload& workload,
                                    Time now, std::size_t least) {
  if (capacity == 0 || state.workers[worker].is_resting) return {};
  std::vector<std::size_t> eligible;
  for (std::size_t i = 0; i < state.windows.size(); ++i) {
    const QueuedWindow& window = state.windows[i];
    if (may_start(window, workload.stage) && window.beam_size <= workload.beam_size)
      eligible.push_back(i);
  }
  const auto can_wait = [&](std::size_t i) { return state.windows[i].order != kUrgent; };
  const bool is_urgent = !std::ranges::all_of(eligible, can_wait);
  if (is_urgent) std::erase_if(eligible, can_wait);
  const bool could_fill =
      !is_urgent && eligible.size() < capacity && eligible.size() == state.windows.size();
  if (eligible.empty() || (could_fill && readers_will_bring_more(state, false, now))) return {};

  const std::size_t oldest = state.windows[eligible.front()].samples;
  std::ranges::stable_sort(eligible, {}, [&](std::size_t i) {
    const auto [shorter, longer] = std::minmax(state.windows[i].samples, oldest);
    return longer - shorter;
  });
  eligible.resize(
      std::min({eligible.size(), capacity, fair_share(state, worker, eligible.size())}));
  if (eligible.size() < least && !is_urgent) eligible.clear();
  return eligible;
}

std::size_t voice_windows_due(const QueueState& state, std::size_t worker, std::size_t capacity,
                              Time now) {
  const std::size_t count = std::min(state.voice_windows.size(), capacity);
  const bool waits = count < capacity && readers_will_bring_more(state, false, now);
  return waits || state.workers[worker].is_resting ? 0 : count;
}

// A batch of one is there to isolate a window, or because memory is short.
Capacity capacity_for(std::size_t holding, std::size_t batch_size, std::size_t admission,
                      bool works_ahead) {
  if (holding > batch_size) return {};
  if (!works_ahead || batch_size <= 1) return {std::min(batch_size - holding, admission)};
  const std::size_t full = std::min(batch_size, admission);
  return {full, 2 * holding <= batch_size ? 1 : full};
}

bool is_drained(const QueueState& state) {
  return state.submitted.empty() && state.open.empty() && state.windows.empty() &&
         state.voice_windows.empty() &&
         std::ranges::all_of(state.workers,
                             [](const WorkerLoad& load) { return load.holding == 0; });
}

}  // namespace pinna::engine::policy
