#include "engine/job_state.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/waiting.hpp"

namespace pinna::engine {
namespace {

// A deep copy. Plain copies share their message through a reference count that the thread sanitizer
// cannot see.
Error unshared(const Error& error) {
  return {error.code(), error.what()};
}

}  // namespace

void JobState::deliver(const std::function<void()>& work) {
  const std::scoped_lock one_at_a_time(delivery_mutex_);
  {
    const std::scoped_lock lock(mutex_);
    if (ended_) return;
    deliverer_ = std::this_thread::get_id();
  }
  try {
    work();
  } catch (...) {
    fail(current_error());
  }
  const std::scoped_lock lock(mutex_);
  deliverer_.reset();
  notify_if_settled();
}

void JobState::publish(std::span<const Segment> segments) {
  const std::scoped_lock lock(mutex_);
  if (ended_ || segments.empty()) return;
  unread_.insert(unread_.end(), segments.begin(), segments.end());
  changed_.notify_all();
  wake_();
}

bool JobState::end(Outcome outcome) {
  const std::scoped_lock lock(mutex_);
  if (ended_) return false;
  const auto* error = std::get_if<Error>(&outcome);
  outcome_ = error != nullptr ? unshared(*error) : std::move(outcome);
  ended_ = true;
  notify_if_settled();
  return true;
}

void JobState::succeed(Transcript transcript) {
  end(std::move(transcript));
}

void JobState::fail(const Error& error) {
  if (!end(error)) return;
  failure_.request_stop();
  on_failure_();
}

void JobState::notify_if_settled() {
  if (!ended_ || deliverer_) return;
  for (const auto& notice : std::exchange(notices_, {})) notice();
  changed_.notify_all();
  wake_();
}

void JobState::on_ready(std::function<void()> wake) {
  const std::scoped_lock lock(mutex_);
  wake_ = std::move(wake);
  wake_();
}

void JobState::when_settled(std::function<void()> notice) {
  const std::scoped_lock lock(mutex_);
  notices_.push_back(std::move(notice));
  notify_if_settled();
}

// A callback may destroy its own job, and cannot wait for itself.
bool JobState::may_return() const {
  return ended_ && (!deliverer_ || deliverer_ == std::this_thread::get_id());
}

void JobState::throw_if_failed() const {
  if (const auto* error = std::get_if<Error>(&outcome_)) throw unshared(*error);
}

bool JobState::wait_for(std::chrono::milliseconds timeout) const {
  std::unique_lock lock(mutex_);
  return changed_.wait_until(lock, deadline_after(timeout), [this] { return may_return(); });
}

Transcript JobState::get() const {
  wait();
  throw_if_failed();
  return std::get<Transcript>(outcome_);
}

bool JobState::wait_for_segment(std::chrono::milliseconds timeout) const {
  std::unique_lock lock(mutex_);
  return changed_.wait_until(lock, deadline_after(timeout),
                             [this] { return !unread_.empty() || may_return(); });
}

std::optional<Segment> JobState::next_segment() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !unread_.empty() || may_return(); });
  if (unread_.empty()) {
    throw_if_failed();
    return std::nullopt;
  }
  Segment next = std::move(unread_.front());
  unread_.pop_front();
  return next;
}

}  // namespace pinna::engine
