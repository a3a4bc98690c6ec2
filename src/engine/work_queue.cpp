#include "engine/work_queue.hpp"

#include <algorithm>
#include <utility>

#include "engine/intake.hpp"

namespace pinna::engine {
namespace {

using Clock = std::chrono::steady_clock;
using State = QueuedRecording::Status;

template <class Items, class Predicate>
Items take_out(Items& items, const Predicate& predicate) {
  Items taken;
  if (std::ranges::none_of(items, predicate)) return taken;
  for (auto& item : std::exchange(items, {}))
    (predicate(item) ? taken : items).push_back(std::move(item));
  return taken;
}

}  // namespace

// Nothing is destroyed under the lock: a source takes locks of its own, and a callback may own a
// job.

Error shutdown_error() {
  return {ErrorCode::cancelled, "the transcriber was destroyed"};
}

void WorkQueue::notify_workers() {
  ++version_;
  for_workers_.notify_all();
}

// Waking one reader is enough, since taking a time slice calls this again. The most recently active
// reader is woken, because malloc keeps memory for every thread that has read.
void WorkQueue::changed() {
  notify_workers();
  if (!idle_readers_.empty() && policy::next_time_slice(state_)) idle_readers_.back()->notify_one();
  if (state_.submitted.size() < kMaxSubmissions) for_callers_.notify_all();
}

void WorkQueue::wake_all_workers() {
  for (WorkerLoad& load : state_.workers) load.is_resting = false;
}

QueuedWindow WorkQueue::queued(std::unique_ptr<Ticket> ticket) const {
  Recording& recording = *ticket->recording;
  const inference::Window& window = ticket->window();
  const bool encodes_apart = state_.options.staged_bytes > 0 || recording.only_encodes();
  QueuedWindow entry{.order = ticket->order,
                     .number = ticket->number,
                     .samples = ticket->review ? window.samples.size()
                                               : static_cast<std::size_t>(ticket->excerpt.length()),
                     .stage = encodes_apart ? inference::Stage::encode : inference::Stage::both,
                     .beam_size = recording.beam_size(),
                     .awaits_language = ticket->awaits_language(),
                     .priority = recording.priority()};
  if (ticket->task == Ticket::Task::diarization) {
    entry.stage = inference::Stage::speakers;
    entry.beam_size = 1;
  } else if (window.encoding) {
    entry.stage = inference::Stage::decode;
    entry.encoded_bytes = window.encoding->bytes.size() + (window.samples.size() * sizeof(float));
  }
  entry.ticket = std::move(ticket);
  return entry;
}

void WorkQueue::submit(std::shared_ptr<Intake> intake) {
  std::unique_lock lock(mutex_);
  for_callers_.wait(lock, [this] { return closed_ || state_.submitted.size() < kMaxSubmissions; });
  if (closed_) throw shutdown_error();
  if (policy::is_drained(state_)) wake_all_workers();
  state_.submitted.push_back({.order = submissions_++, .intake = std::move(intake)});
  changed();
}

bool WorkQueue::has_room() const {
  const std::scoped_lock lock(mutex_);
  return state_.submitted.size() < kMaxSubmissions;
}

void WorkQueue::notify() {
  const auto is_over = [](const QueuedRecording& entry) {
    return entry.status != State::being_read && entry.intake->job().ended();
  };
  std::unique_lock lock(mutex_);
  const auto unopened = take_out(state_.submitted, is_over);
  const auto unfinished = take_out(state_.open, is_over);
  const auto windows = take_out(state_.windows, [](const QueuedWindow& window) {
    return window.ticket->recording->job().ended();
  });
  for (QueuedWindow& window : state_.windows) {
    if (window.awaits_language) {
      window.awaits_language = window.ticket->awaits_language();
    }
  }
  changed();
  lock.unlock();
}

void WorkQueue::close() {
  std::vector<std::shared_ptr<Recording>> held;
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    for (const auto& entry : state_.submitted) held.push_back(entry.intake->recording());
    for (const auto& entry : state_.open) held.push_back(entry.intake->recording());
    for (const auto& window : state_.windows) held.push_back(window.ticket->recording);
    changed();
    for_callers_.notify_all();
    for (std::condition_variable* reader : idle_readers_) reader->notify_one();
  }
  for (const auto& recording : held) recording->job().fail(shutdown_error());
}

bool WorkQueue::closed() const {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

std::optional<QueuedRecording> WorkQueue::next_time_slice() {
  std::unique_lock lock(mutex_);
  std::optional<policy::TimeSlice> slice;
  std::condition_variable woken;
  idle_readers_.push_back(&woken);
  woken.wait(lock, [&] { return closed_ || (slice = policy::next_time_slice(state_)); });
  std::erase(idle_readers_, &woken);
  if (closed_ || !slice) return std::nullopt;
  auto& open = state_.open;
  state_.newcomer_was_last = slice->is_newcomer;
  if (slice->is_newcomer) {
    open.push_back(std::move(state_.submitted.front()));
    state_.submitted.pop_front();
  } else {
    const auto chosen = open.begin() + static_cast<std::ptrdiff_t>(slice->index);
    std::rotate(chosen, chosen + 1, open.end());
  }
  open.back().status = State::being_read;
  open.back().was_woken = false;
  changed();
  return open.back();
}

void WorkQueue::push(std::unique_ptr<Ticket> ticket) {
  const std::scoped_lock lock(mutex_);
  if (closed_ || ticket->recording->job().ended()) return;
  QueuedWindow window = queued(std::move(ticket));
  auto& windows = state_.windows;
  const auto place =
      windows.begin() + static_cast<std::ptrdiff_t>(policy::place_for(state_, window));
  std::for_each(place, windows.end(), [](QueuedWindow& passed) { ++passed.overtaken; });
  windows.insert(place, std::move(window));
  state_.last_arrival = Clock::now();
  changed();
}

// The reader still holds the intake, and destroys it outside the lock. No other reader is woken,
// since this one asks for the next time slice itself.
void WorkQueue::end_time_slice(std::uint64_t order, audio::Flow flow) {
  const std::scoped_lock lock(mutex_);
  const auto entry = std::ranges::find(state_.open, order, &QueuedRecording::order);
  if (flow == audio::Flow::ended || entry->intake->job().ended()) {
    state_.open.erase(entry);
  } else {
    entry->status =
        flow == audio::Flow::starved && !entry->was_woken ? State::starved : State::ready;
  }
  notify_workers();
}

void WorkQueue::wake(std::uint64_t order) {
  const std::scoped_lock lock(mutex_);
  const auto entry = std::ranges::find(state_.open, order, &QueuedRecording::order);
  if (entry == state_.open.end()) return;
  entry->was_woken = true;
  if (entry->status == State::starved) entry->status = State::ready;
  changed();
}

void WorkQueue::set_batch_size(std::size_t worker, std::size_t size) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(state_.workers[worker].batch_size, size) == size) return;
  state_.last_arrival = Clock::now();  // The readers may have been waiting for capacity.
  changed();
}

std::optional<inference::Workload> WorkQueue::workload_for(std::size_t worker,
                                                           inference::Stage current) const {
  const std::scoped_lock lock(mutex_);
  return policy::next_workload(state_, worker, current, Clock::now());
}

Tickets WorkQueue::take(std::size_t worker, policy::Capacity capacity, std::size_t holding,
                        const inference::Workload& workload) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(state_.workers[worker].holding, holding) != holding) changed();
  Tickets taken;
  for (const std::size_t index :
       policy::next_batch(state_, worker, capacity, workload, Clock::now())) {
    Ticket& ticket = *taken.emplace_back(std::move(state_.windows[index].ticket));
    if (ticket.review) continue;
    ticket.window().options =
        ticket.recording->gate().window_options(ticket.number, ticket.is_deferred);
  }
  if (taken.empty()) return taken;
  std::erase_if(state_.windows, [](const QueuedWindow& window) { return !window.ticket; });
  if (const auto passed = policy::next_to_age(state_, taken.back()->recording->priority()))
    ++state_.windows[*passed].age;
  state_.workers[worker].holding += taken.size();
  state_.last_arrival = Clock::now();  // The readers may have been waiting for capacity.
  changed();
  return taken;
}

void WorkQueue::insert(Tickets tickets, bool at_front) {
  {
    const std::scoped_lock lock(mutex_);
    auto place = at_front ? state_.windows.begin() : state_.windows.end();
    for (auto& ticket : tickets)
      place = state_.windows.insert(place, queued(std::move(ticket))) + 1;
    if (!at_front) state_.last_arrival = Clock::now();
  }
  notify();
}

void WorkQueue::put_back(Tickets tickets) {
  insert(std::move(tickets), true);
}

void WorkQueue::hold(Tickets tickets) {
  insert(std::move(tickets), false);
}

bool WorkQueue::rest(std::size_t worker, const std::set<std::size_t>& failed_on) {
  const std::scoped_lock lock(mutex_);
  state_.workers[worker].is_resting = true;
  bool is_last = true;
  for (std::size_t other = 0; other < state_.workers.size(); ++other) {
    is_last = is_last && (state_.workers[other].is_resting || failed_on.contains(other));
  }
  if (is_last) wake_all_workers();
  changed();
  return !is_last;
}

void WorkQueue::end_rest(std::size_t worker) {
  const std::scoped_lock lock(mutex_);
  state_.workers[worker].is_resting = false;
  changed();
}

bool WorkQueue::drained() const {
  const std::scoped_lock lock(mutex_);
  return policy::is_drained(state_);
}

std::uint64_t WorkQueue::version() const {
  const std::scoped_lock lock(mutex_);
  return version_;
}

void WorkQueue::wait(std::uint64_t seen, std::optional<Time> deadline) {
  std::unique_lock lock(mutex_);
  const auto has_changed = [&] { return version_ != seen; };
  if (!state_.windows.empty()) {
    deadline = std::min(deadline.value_or(Time::max()), Clock::now() + state_.options.patience);
  }
  if (deadline) {
    for_workers_.wait_until(lock, *deadline, has_changed);
  } else {
    for_workers_.wait(lock, has_changed);
  }
}

}  // namespace pinna::engine
