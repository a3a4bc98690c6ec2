#include "engine/worker.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"

namespace pinna::engine {

void Worker::run() {
  while (true) {
    const std::uint64_t seen = queue_.version();
    if (queue_.closed()) break;
    try {
      if (advance()) {
        last_work_ = Time::clock::now();
        continue;
      }
    } catch (...) {
      recover(current_error());
      continue;
    }
    std::optional<Time> due = release_when_cold();
    for (const auto& end : {pause_end_, rest_end_}) {
      if (end) due = std::min(*end, due.value_or(*end));
    }
    queue_.wait(seen, due);
  }
  for (const Tickets* tickets : {&in_flight_, &diarizing_}) {
    for (const auto& ticket : *tickets) ticket->recording->job().fail(shutdown_error());
  }
}

// Releases the runner's caches after an idle period. If it is too early, returns when to retry.
std::optional<Time> Worker::release_when_cold() {
  if (!is_warm_ || !queue_.drained()) return std::nullopt;
  constexpr std::chrono::seconds kLiveKeepWarm{10};  // Stay warm between a live stream's runs.
  const Time cold =
      std::max<Time>(last_work_ + queue_.options().keep_warm, last_live_ + kLiveKeepWarm);
  if (Time::clock::now() < cold) return cold;
  release();
  return std::nullopt;
}

// Does one short piece of work, so that cancellation is noticed promptly. Returns false if idle.
bool Worker::advance() {
  drop_ended();
  // A decoder that queues its next step then keeps the device busy while the host waits.
  if (voices_ && (has_stepped_ || in_flight_.empty() || !runner_.admission().works_ahead)) {
    advance_diarizing();
    return true;
  }
  if (in_flight_.empty() && link_.has_commands()) {
    if (is_warm_) release();
    link_.run_commands(runner_);
    return true;
  }
  if (rest_end_ && Time::clock::now() >= *rest_end_) {
    rest_end_.reset();
    queue_.end_rest(index_);
  }
  if (pause_end_ && Time::clock::now() < *pause_end_) return false;
  pause_end_.reset();
  if (!voices_ && start_diarizing()) return true;
  // A new stage or a wider beam changes how many rows fit, so finish the rows and prepare again.
  if (const auto next = queue_.workload_for(index_, workload_.stage);
      next && (next->stage != workload_.stage || next->beam_size > workload_.beam_size)) {
    if (in_flight_.empty()) {
      prepare(*next);
    } else {
      step();
    }
    return true;
  }
  if (admit()) return true;
  if (in_flight_.empty()) return false;
  step();
  return true;
}

Priority Worker::priority_in_flight() const {
  Priority top = kDefaultPriority;
  for (const auto& ticket : in_flight_) top = std::max(top, ticket->recording->priority());
  return top;
}

void Worker::drop_ended() {
  for (auto ticket = in_flight_.begin(); ticket != in_flight_.end();) {
    if ((*ticket)->recording->job().ended()) {
      runner_.drop(&(*ticket)->window());
      ticket = in_flight_.erase(ticket);
    } else {
      ++ticket;
    }
  }
}

std::vector<const inference::Window*> Worker::take(policy::Capacity capacity,
                                                   const inference::Workload& workload) {
  // A pending command waits for an empty batch, so admit nothing.
  if (link_.has_commands()) capacity.max_windows = 0;
  const std::size_t holding = in_flight_.size();
  std::vector<const inference::Window*> windows;
  // Reserved first, so that a failed allocation loses no ticket.
  windows.reserve(capacity.max_windows);
  in_flight_.reserve(holding + diarizing_.size() + capacity.max_windows);
  for (auto& ticket : queue_.take(
           index_, capacity, holding + diarizing_.size() + collector_.unfinished(), workload)) {
    windows.push_back(&in_flight_.emplace_back(std::move(ticket))->window());
  }
  if (!windows.empty() && priority_in_flight() >= kLivePriority) last_live_ = Time::clock::now();
  return windows;
}

// With a batch size of one, recovery is isolating a window, and nothing may join it.
bool Worker::start_diarizing() {
  const std::size_t holding = in_flight_.size();
  if (recovery_.batch_size() == 1 && holding > 0) return false;
  const auto windows =
      take({.max_windows = std::min(recovery_.batch_size(), policy::kDiarizationBatch),
            .min_priority = priority_in_flight()},
           {inference::Stage::speakers});
  if (windows.empty()) return false;
  const auto taken = std::span(in_flight_).subspan(holding);
  diarizing_ = {std::make_move_iterator(taken.begin()), std::make_move_iterator(taken.end())};
  in_flight_.resize(holding);
  is_warm_ = true;
  has_stepped_ = false;
  voices_ =
      clock_.time(&StageClock::Totals::speakers, [&] { return runner_.find_voices(windows); });
  return true;
}

void Worker::advance_diarizing() {
  has_stepped_ = false;
  auto voices = clock_.time(&StageClock::Totals::speakers, std::ref(voices_));
  link_.note_placement(runner_);
  if (!voices) return;
  voices_ = {};
  for (std::size_t i = 0; i < diarizing_.size(); ++i) {
    diarizing_[i]->recording->add_voices(diarizing_[i]->excerpt, std::move((*voices)[i]));
  }
  note_success(std::exchange(diarizing_, {}).size());
}

void Worker::prepare(const inference::Workload& workload) {
  try {
    rows_that_fit_ =
        clock_.time(&StageSeconds::loading, [&] { return runner_.prepare(batch_size_, workload); });
    workload_ = workload;
    is_warm_ = true;
  } catch (...) {
    in_flight_ = queue_.take(index_, {1}, 0, workload);  // It counts as that window's failure.
    throw;
  }
  link_.note_placement(runner_);
  if (rows_that_fit_ < batch_size_) {
    log(LogLevel::info, "memory allows a batch of ", rows_that_fit_);
  }
}

bool Worker::admit() {
  const std::size_t size = current_size();
  queue_.set_batch_size(index_, std::max<std::size_t>(size, 1));
  runner_.set_batch_size(size);
  const inference::Admission admission = runner_.admission();
  policy::Capacity capacity = policy::capacity_for(in_flight_.size(), size, admission);
  // On a CPU, the rows in flight wait while a new window is encoded.
  if (!admission.works_ahead) capacity.min_priority = priority_in_flight();
  const auto windows = take(capacity, workload_);
  if (windows.empty()) return false;
  log(LogLevel::debug, "took a batch of ", windows.size());
  if (workload_.stage == inference::Stage::encode) {
    encode(windows);
  } else {
    clock_.time(workload_.stage == inference::Stage::both ? &StageSeconds::encoding
                                                          : &StageSeconds::decoding,
                [&] { runner_.admit(windows); });
  }
  return true;
}

void Worker::encode(std::span<const inference::Window* const> windows) {
  auto encodings = clock_.time(&StageSeconds::encoding, [&] { return runner_.encode(windows); });
  Tickets tickets = std::exchange(in_flight_, {});
  // Count the windows before any job can end, so that its caller sees them in the statistics.
  link_.note_step(windows.size(), std::ranges::count_if(tickets, [](const auto& ticket) {
                    return ticket->recording->only_encodes();
                  }));
  for (std::size_t i = 0; i < tickets.size(); ++i) {
    inference::Window& window = tickets[i]->window();
    window.encoding = std::move(encodings[i]);
    if (!tickets[i]->recording->only_encodes()) continue;
    // Without detected speech, the review never retries, so the samples are not needed.
    if (!model_.capabilities().decodes_with_samples && window.speech.empty()) window.samples = {};
    tickets[i]->recording->add(tickets[i]->excerpt, {});
    tickets[i].reset();
  }
  std::erase(tickets, nullptr);
  note_success(windows.size());
  queue_.hold(std::move(tickets));
}

void Worker::step() {
  inference::StepReport report =
      clock_.time(&StageSeconds::decoding, [&] { return runner_.step(); });
  has_stepped_ = true;
  clock_.shift(&StageSeconds::decoding, &StageSeconds::encoding, report.late_encoding_seconds);
  link_.note_step(std::min(in_flight_.size(), current_size()), report.finished.size());
  for (auto& [window, language] : report.languages) {
    (*find(window))->recording->gate().settle(std::move(language));
    queue_.notify();
  }
  for (auto& [window, hypothesis] : report.finished) collect(window, std::move(hypothesis));
  note_success(report.finished.size());
}

void Worker::collect(const inference::Window* window, search::WindowResult result) {
  const auto place = find(window);
  if (runner_.admission().works_ahead) {
    collector_.collect_beside(std::move(*place), std::move(result), batch_size_);
  } else {
    collector_.collect(*place, std::move(result));
  }
  in_flight_.erase(place);
}

void Worker::recover(const Error& error) {
  const std::size_t size =
      std::max<std::size_t>(rows_that_fit_ > 0 ? current_size() : recovery_.batch_size(), 1);
  voices_ = {};
  release();
  std::ranges::move(std::exchange(diarizing_, {}), std::back_inserter(in_flight_));
  const auto fault = runner_.device_fault();
  if (fault && link_.report().statistics.fault.empty()) {
    log(LogLevel::warning, "a device has stopped working: ", *fault);
  }
  link_.note_failure(fault.value_or(""));
  Tickets tickets = std::exchange(in_flight_, {});
  if (tickets.size() > 1) {
    recovery_.shrink(error, std::min(tickets.size(), size));
  } else if (!tickets.empty()) {
    Ticket& ticket = *tickets.front();
    if (recovery_.failed_alone(error, ticket.lone_failures)) give_up(ticket, error);
    if (const auto pause = rest_end_ ? std::nullopt : recovery_.pause_after(error)) {
      pause_end_ = Time::clock::now() + *pause;
    }
  }
  queue_.put_back(std::move(tickets));
}

void Worker::give_up(Ticket& ticket, const Error& error) {
  ticket.failed_on.insert(index_);
  rest_end_.reset();
  if (queue_.rest(index_, ticket.failed_on)) {
    rest_end_ = Time::clock::now() + rest_backoff_.next();
    log(LogLevel::warning, "a replica failed (", error.what(), "); the others take its work");
  } else if (error.code() == ErrorCode::out_of_memory) {
    ticket.recording->job().fail(
        {error.code(), concat(error.what(), "; ", runner_.memory_needs())});
  } else {
    ticket.recording->job().fail(error);
  }
}

void Worker::note_success(std::size_t windows) {
  recovery_.succeeded(windows);
  if (windows > 0) rest_backoff_.reset();
}

void Worker::release() {
  rows_that_fit_ = workload_.beam_size = 0;
  is_warm_ = false;
  runner_.release();
  queue_.set_batch_size(index_, 1);
}

Tickets::iterator Worker::find(const inference::Window* window) {
  return std::ranges::find(in_flight_, window,
                           [](const auto& ticket) { return &ticket->window(); });
}

}  // namespace pinna::engine
