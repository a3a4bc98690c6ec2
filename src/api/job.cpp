#include "pinna/job.hpp"

#include "api/core.hpp"

namespace pinna {

Job::Job(std::shared_ptr<engine::JobState> state) : state_(std::move(state)) {}

Job::Job(Transcript transcript) : state_(std::make_shared<engine::JobState>()) {
  state_->publish(transcript.segments);
  state_->succeed(std::move(transcript));
}

Job::Job(const Error& error) : state_(std::make_shared<engine::JobState>()) {
  state_->fail(error);
}

Job& Job::operator=(Job&& other) noexcept {
  Job replaced(std::move(other));
  state_.swap(replaced.state_);
  return *this;
}

Job::~Job() {
  if (!state_ || state_->process.is_forked_child()) return;
  cancel();
  state_->wait();
}

Transcript Job::get() const {
  return api::Access::state(*this).get();
}

bool Job::wait_for(std::chrono::milliseconds timeout) const {
  return api::Access::state(*this).wait_for(timeout);
}

std::optional<Segment> Job::next_segment() const {
  return api::Access::state(*this).next_segment();
}

void Job::on_ready(std::function<void()> wake) const {
  api::Access::state(*this).on_ready(std::move(wake));
}

bool Job::wait_for_segment(std::chrono::milliseconds timeout) const {
  return api::Access::state(*this).wait_for_segment(timeout);
}

// The copy keeps the state alive in case a callback, which cancelling destroys, owns this job.
void Job::cancel() const {
  const auto state = state_;
  if (state && !state->process.is_forked_child())
    state->fail({ErrorCode::cancelled, "the job was cancelled"});
}

}  // namespace pinna
