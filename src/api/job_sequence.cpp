#include "pinna/job_sequence.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <ranges>
#include <set>

#include "api/core.hpp"
#include "base/waiting.hpp"

namespace pinna {

struct JobSequence::State {
  // Jobs add their indices here when they end, from any thread.
  struct EndedJobs {
    std::mutex mutex;
    std::condition_variable grew;
    std::set<std::size_t> indices;
  };

  // Cancels in reverse order, or each cancellation would free capacity for the next job to start.
  ~State() {
    for (const auto& [index, job] : std::views::reverse(jobs)) job.cancel();
  }

  // Waits at most `timeout` for the job to return next to end, and returns its index.
  std::optional<std::size_t> ended_job(std::chrono::milliseconds timeout) const {
    if (jobs.empty()) return std::nullopt;
    if (options.order == JobOrder::submitted) {
      const auto& [index, job] = *jobs.begin();
      return job.wait_for(timeout) ? std::optional(index) : std::nullopt;
    }
    std::unique_lock lock(ended->mutex);
    ended->grew.wait_until(lock, deadline_after(timeout),
                           [this] { return !ended->indices.empty(); });
    return ended->indices.empty() ? std::nullopt : std::optional(*ended->indices.begin());
  }

  // Stops early so that a finished job waits neither for slow inputs nor for space in the queue.
  void submit_more() {
    while (submit_next && jobs.size() < options.ahead && (jobs.empty() || has_room()) &&
           !ended_job({})) {
      std::optional<Job> job = submit_next();
      if (!job) {
        submit_next = nullptr;
        return;
      }
      if (options.order == JobOrder::ended) watch(*job, submitted);
      jobs.emplace(submitted++, std::move(*job));
    }
  }

  void watch(const Job& job, std::size_t index) const {
    api::Access::state(job).when_settled([shared = ended, index] {
      const std::scoped_lock lock(shared->mutex);
      shared->indices.insert(index);
      shared->grew.notify_one();
    });
  }

  // With `JobOrder::submitted`, a job is returned before it has ended.
  std::optional<std::size_t> due_job(std::chrono::milliseconds timeout) {
    submit_more();
    if (options.order == JobOrder::submitted && !jobs.empty()) return jobs.begin()->first;
    return ended_job(timeout);
  }

  std::function<std::optional<Job>()> submit_next;
  std::function<bool()> has_room;
  SequenceOptions options;
  std::size_t submitted = 0;
  std::map<std::size_t, Job> jobs;
  std::shared_ptr<EndedJobs> ended = std::make_shared<EndedJobs>();
};

JobSequence::JobSequence(std::function<std::optional<Job>()> submit_next,
                         std::function<bool()> has_room, SequenceOptions options)
    : state_(new State{std::move(submit_next), std::move(has_room), options}) {}

JobSequence::JobSequence(JobSequence&& other) noexcept = default;
JobSequence& JobSequence::operator=(JobSequence&& other) noexcept = default;
JobSequence::~JobSequence() = default;

std::optional<NumberedJob> JobSequence::next() {
  State& state = state_of(state_, "JobSequence");
  // Polls, because other callers may have filled the queue and nothing signals when it has space.
  constexpr std::chrono::milliseconds kRetry{250};
  auto index = state.due_job(kRetry);
  while (!index && !state.jobs.empty()) index = state.due_job(kRetry);
  if (!index) return std::nullopt;
  {
    const std::scoped_lock lock(state.ended->mutex);
    state.ended->indices.erase(*index);
  }
  return NumberedJob{*index, std::move(state.jobs.extract(*index).mapped())};
}

bool JobSequence::wait_for(std::chrono::milliseconds timeout) {
  State& state = state_of(state_, "JobSequence");
  return state.due_job(timeout) || state.jobs.empty();
}

}  // namespace pinna
