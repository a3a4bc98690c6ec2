#include "engine/work_queue.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>

namespace pinna::engine {
namespace {

// How long a batch waits to be filled by a source that has stalled, such as a pipe.
constexpr std::chrono::milliseconds kPatience{500};

}  // namespace

Error shutdown_error() {
  return {ErrorCode::cancelled, "the transcriber was destroyed"};
}

void WorkQueue::changed() {
  ++version_;
  condition_.notify_all();
}

bool WorkQueue::holds_enough() const {
  constexpr std::size_t kMostWindows = 2048;
  std::size_t bytes = 0;
  for (const auto& ticket : ready_) {
    const Window& window = ticket->excerpt.window;
    if (window.encoding) {
      bytes += window.encoding->bytes.size() + (window.samples.size() * sizeof(float));
    }
  }
  return is_staged() && (bytes >= options_.staged_bytes || ready_.size() >= kMostWindows);
}

std::size_t WorkQueue::batch_total() const {
  std::size_t total = 0;
  for (const WorkerState& state : workers_) total += state.batch_size;
  return total;
}

bool WorkQueue::look_ahead_is_full() const {
  std::size_t windows = 0;
  std::size_t samples = 0;
  for (const auto& ticket : ready_) {
    if (is_staged() && ticket->excerpt.window.encoding) continue;
    ++windows;
    samples += ticket->excerpt.length();
  }
  const std::size_t batches = batch_total();
  // Short windows are cheap to hold and gain most from sorting, so more of them may wait.
  return windows >= 4 * batches || samples >= batches * longest_window_ || holds_enough();
}

// A few newcomers may exceed the look-ahead, but too few to keep it full by themselves.
bool WorkQueue::newcomer_may_enter() const {
  if (submissions_.empty() || being_read_.size() >= options_.interleave) return false;
  if (!look_ahead_is_full()) return being_read_.empty() || !newcomer_was_last_;
  const auto is_first = [](const auto& ticket) { return ticket->number == 0; };
  return options_.interleave > 1 && !holds_enough() &&
         std::cmp_less(2 * std::ranges::count_if(ready_, is_first), batch_total());
}

void WorkQueue::set_batch_size(std::size_t worker, std::size_t size) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(workers_[worker].batch_size, size) == size) return;
  last_arrival_ = Clock::now();  // The reader may have been waiting for room.
  changed();
}

// A change of stage may reload parts, so a worker keeps to its own while it can.
std::optional<Workload> WorkQueue::workload_for(std::size_t worker, Stage current) const {
  const std::scoped_lock lock(mutex_);
  const auto has_work = [&](Stage stage) {
    return std::ranges::any_of(
        ready_, [&](const auto& ticket) { return ticket->may_start(stage, is_staged()); });
  };
  const bool gathers = is_staged() && current == Stage::encode;
  if (workers_[worker].resting || (gathers && !has_work(current) && more_is_coming())) {
    return std::nullopt;
  }
  for (const Stage stage : {gathers && holds_enough() ? Stage::decode : current, Stage::both,
                            Stage::encode, Stage::decode}) {
    if (!has_work(stage)) continue;
    Workload workload{stage};
    for (const auto& ticket : ready_) {
      workload.beam_size = std::max(workload.beam_size, ticket->recording->beam_size());
    }
    return workload;
  }
  return std::nullopt;
}

bool WorkQueue::is_drained() const {
  return submissions_.empty() && being_read_.empty() && ready_.empty() &&
         std::ranges::all_of(workers_, [](const WorkerState& state) { return state.holding == 0; });
}

bool WorkQueue::more_is_coming() const {
  return (!being_read_.empty() || !submissions_.empty()) && !look_ahead_is_full() &&
         Clock::now() < last_arrival_ + kPatience;
}

// Without this, the first worker would take all of a small job and leave the others idle.
std::size_t WorkQueue::fair_share(std::size_t worker, std::size_t eligible) const {
  std::size_t awake = 0;
  std::size_t total = eligible;
  for (const WorkerState& state : workers_) {
    awake += state.resting ? 0 : 1;
    total += state.holding;
  }
  const std::size_t share = (total + awake - 1) / std::max<std::size_t>(awake, 1);
  return share - std::min(share, workers_[worker].holding);
}

void WorkQueue::submit(Submission submission) {
  std::unique_lock lock(mutex_);
  condition_.wait(lock, [this] { return closed_ || submissions_.size() < kMostSubmissions; });
  if (closed_) throw shutdown_error();
  if (is_drained()) {
    for (WorkerState& state : workers_) state.resting = false;
  }
  submissions_.push_back(std::move(submission));
  changed();
}

bool WorkQueue::has_room() const {
  const std::scoped_lock lock(mutex_);
  return submissions_.size() < kMostSubmissions;
}

std::optional<Submission> WorkQueue::next_turn() {
  std::unique_lock lock(mutex_);
  const auto first_ended = [this] { return std::ranges::find_if(being_read_, &Recording::ended); };
  condition_.wait(lock, [&] {
    return closed_ || first_ended() != being_read_.end() || newcomer_may_enter() ||
           (!being_read_.empty() && !look_ahead_is_full());
  });
  if (closed_) return std::nullopt;
  if (const auto ended = first_ended(); ended != being_read_.end()) return Submission{*ended};
  newcomer_was_last_ = newcomer_may_enter();
  Submission next;
  if (newcomer_was_last_) {
    next = std::move(submissions_.front());
    submissions_.pop_front();
    changed();
  } else {
    next.recording = std::move(being_read_.front());
    being_read_.pop_front();
  }
  being_read_.push_back(next.recording);
  return next;
}

void WorkQueue::push(std::unique_ptr<Ticket> ticket) {
  const std::scoped_lock lock(mutex_);
  if (closed_ || ticket->recording->ended()) return;
  auto place = ready_.end();
  if (options_.interleave > 1 && ticket->number == 0) {
    // A window lets only so many pass, or a stream of short recordings would starve a long one.
    const std::size_t most = batch_total();
    while (place != ready_.begin() && place[-1]->number > 0 && place[-1]->overtaken < most) {
      ++(*--place)->overtaken;
    }
  }
  ready_.insert(place, std::move(ticket));
  last_arrival_ = Clock::now();
  changed();
}

void WorkQueue::end_reading(const std::shared_ptr<Recording>& recording) {
  const std::scoped_lock lock(mutex_);
  std::erase(being_read_, recording);
  changed();
}

Tickets WorkQueue::take(std::size_t worker, std::size_t room, std::size_t holding,
                        const Workload& workload) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(workers_[worker].holding, holding) != holding) changed();
  if (room == 0 || workers_[worker].resting) return {};

  std::vector<std::size_t> eligible;
  for (std::size_t i = 0; i < ready_.size(); ++i) {
    if (ready_[i]->may_start(workload.stage, is_staged()) &&
        ready_[i]->recording->beam_size() <= workload.beam_size) {
      eligible.push_back(i);
    }
  }
  const bool all_eligible = eligible.size() == ready_.size();
  if (eligible.empty() || (eligible.size() < room && all_eligible && more_is_coming())) return {};

  const auto length = [&](std::size_t i) { return ready_[i]->excerpt.length(); };
  const auto oldest = length(eligible.front());
  std::ranges::stable_sort(eligible, {},
                           [&](std::size_t i) { return std::abs(length(i) - oldest); });
  eligible.resize(std::min({eligible.size(), room, fair_share(worker, eligible.size())}));
  if (eligible.empty()) return {};

  Tickets taken(eligible.size());
  std::ranges::transform(eligible, taken.begin(),
                         [&](std::size_t i) { return std::move(ready_[i]); });
  std::erase(ready_, nullptr);
  for (auto& ticket : taken) ticket->excerpt.window.options = ticket->recording->window_options();
  workers_[worker].holding += taken.size();
  last_arrival_ = Clock::now();  // The reader may have been waiting for room.
  changed();
  return taken;
}

void WorkQueue::put_back(Tickets tickets) {
  {
    const std::scoped_lock lock(mutex_);
    ready_.insert(ready_.begin(), std::move_iterator(tickets.begin()),
                  std::move_iterator(tickets.end()));
  }
  notify();
}

void WorkQueue::hold(Tickets tickets) {
  {
    const std::scoped_lock lock(mutex_);
    std::ranges::move(tickets, std::back_inserter(ready_));
    last_arrival_ = Clock::now();
  }
  notify();
}

bool WorkQueue::rest(std::size_t worker) {
  const std::scoped_lock lock(mutex_);
  workers_[worker].resting = true;
  const bool last = std::ranges::all_of(workers_, &WorkerState::resting);
  if (last) {
    for (WorkerState& state : workers_) state.resting = false;
  }
  changed();
  return !last;
}

std::uint64_t WorkQueue::version() const {
  const std::scoped_lock lock(mutex_);
  return version_;
}

void WorkQueue::wait(std::uint64_t seen) {
  std::unique_lock lock(mutex_);
  const auto has_changed = [&] { return version_ != seen; };
  if (ready_.empty()) {
    condition_.wait(lock, has_changed);
  } else {
    condition_.wait_for(lock, kPatience, has_changed);
  }
}

void WorkQueue::notify() {
  std::vector<std::shared_ptr<Recording>> discarded;  // Destroyed after the lock is released.
  const auto has_ended = [&](const std::shared_ptr<Recording>& recording) {
    if (!recording->ended()) return false;
    discarded.push_back(recording);
    return true;
  };
  const std::scoped_lock lock(mutex_);
  std::erase_if(submissions_, [&](const Submission& next) { return has_ended(next.recording); });
  std::erase_if(ready_, [&](const auto& ticket) { return has_ended(ticket->recording); });
  changed();
}

bool WorkQueue::drained() const {
  const std::scoped_lock lock(mutex_);
  return is_drained();
}

void WorkQueue::close() {
  std::vector<std::shared_ptr<Recording>> held;
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    for (const Submission& submission : submissions_) held.push_back(submission.recording);
    for (const auto& ticket : ready_) held.push_back(ticket->recording);
    held.insert(held.end(), being_read_.begin(), being_read_.end());
    changed();
  }
  for (const auto& recording : held) recording->fail(shutdown_error());
}

bool WorkQueue::closed() const {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

}  // namespace pinna::engine
