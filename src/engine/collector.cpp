#include "engine/collector.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/log.hpp"
#include "windowing/planner.hpp"

namespace pinna::engine {

void Collector::collect(std::unique_ptr<Ticket>& ticket, search::WindowResult result) const {
  result.complete();
  Tickets again;
  if (result.is_deferred) {
    ticket->is_deferred = true;
  } else if (ticket->review) {
    ticket->review->take(std::move(result));
  } else {
    if (auto rest = split_off_remainder(*ticket, result)) again.push_back(std::move(rest));
    ticket->has_remainder = !again.empty();
    ticket->excerpt.window.encoding.reset();
    ticket->review =
        std::make_unique<safeguards::Review>(model_, ticket->excerpt.window, std::move(result));
  }
  if (!ticket->review || !ticket->review->finished()) {
    again.push_back(std::move(ticket));
    return put_back(std::move(again));
  }
  const search::WindowResult& reviewed = ticket->review->result();
  if (!ticket->has_remainder) {
    ticket->recording->gate().note_finished(ticket->number, reviewed.language);
  }
  put_back(std::move(again));
  ticket->recording->add(ticket->excerpt, reviewed);
}

// A failure loses the tickets, which all belong to one job.
void Collector::put_back(Tickets tickets) const {
  const auto recording = tickets.empty() ? nullptr : tickets.front()->recording;
  try {
    queue_.put_back(std::move(tickets));
  } catch (...) {
    if (recording) recording->job().fail(current_error());
  }
}

void Collector::collect_beside(std::unique_ptr<Ticket> ticket, search::WindowResult result,
                               std::size_t limit) {
  wait_until_fewer_than(limit);
  const std::shared_ptr<Recording> recording = ticket->recording;
  {
    const std::scoped_lock lock(mutex_);
    ++unfinished_;
  }
  try {
    threads_.run(
        [this, recording, ticket = std::move(ticket), result = std::move(result)]() mutable {
          try {
            collect(ticket, std::move(result));
          } catch (...) {
            recording->job().fail(current_error());
          }
          ticket.reset();
          count_finished();
        });
  } catch (...) {
    recording->job().fail(current_error());
    count_finished();
  }
}

// If the search stopped before the window's end, moves the remaining audio into a new ticket.
std::unique_ptr<Ticket> Collector::split_off_remainder(Ticket& ticket,
                                                       const search::WindowResult& result) const {
  const std::span samples(ticket.excerpt.window.samples);
  if (!result.resume_at) return nullptr;
  const std::size_t first = std::clamp<std::size_t>(
      std::lround(*result.resume_at * audio::kSampleRate), 1, samples.size());
  if (!windowing::may_hold_speech(samples.subspan(first), model_.capabilities().windows))
    return nullptr;
  auto rest = std::make_unique<Ticket>(Ticket{ticket.recording, ticket.excerpt.split(first),
                                              ticket.task, ticket.order, ticket.number});
  log(LogLevel::debug, "a window stopped short; going on from ", audio::seconds(ticket.excerpt.end),
      " s");
  return rest;
}

std::size_t Collector::unfinished() const {
  const std::scoped_lock lock(mutex_);
  return unfinished_;
}

void Collector::wait_until_fewer_than(std::size_t limit) {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return unfinished_ < limit; });
}

void Collector::count_finished() {
  {
    const std::scoped_lock lock(mutex_);
    --unfinished_;
  }
  finished_.notify_one();
  queue_.notify();
}

}  // namespace pinna::engine
