#include "engine/scheduler.hpp"

#include "assembly/time_shift.hpp"
#include "base/thread.hpp"
#include "engine/speaker_labeller.hpp"
#include "engine/worker.hpp"

namespace pinna::engine {

Scheduler::Scheduler(const inference::Model& model, const std::vector<RunnerFactory>& factories,
                     std::size_t batch_size, QueueOptions options)
    : model_(model),
      queue_(std::make_shared<WorkQueue>(model.capabilities().windows.longest, factories.size(),
                                         options)),
      links_(factories.size()) {
  if (options.helpers > 0) helpers_.emplace(options.helpers);
  if (options.sections > 0)
    spare_sections_ = std::make_shared<std::atomic<std::int64_t>>(options.sections);
  // If `push_back` failed to allocate, it would join a thread that is still waiting on the queue.
  threads_.reserve(factories.size() + options.readers);
  try {
    std::vector<std::future<void>> loads(factories.size());
    for (std::size_t i = 0; i < factories.size(); ++i) {
      loads[i] = start_worker(i, factories[i], batch_size);
    }
    for (auto& load : loads) load.get();
    for (std::size_t i = 0; i < options.readers; ++i)
      threads_.push_back(start_thread([this] { run_reader(); }));
  } catch (...) {
    stop();
    throw;
  }
}

Scheduler::~Scheduler() {
  stop();
}

void Scheduler::stop() {
  queue_->close();
  threads_.clear();
  queue_->close();  // A worker may have put windows back meanwhile.
}

std::future<void> Scheduler::start_worker(std::size_t index, RunnerFactory factory,
                                          std::size_t batch_size) {
  std::promise<void> promise;
  auto load = promise.get_future();
  threads_.push_back(start_thread(
      [this, index, batch_size, make = std::move(factory), loaded = std::move(promise)]() mutable {
        std::unique_ptr<inference::Runner> runner;
        try {
          runner = clock_.time(&StageSeconds::loading, make);
        } catch (...) {
          loaded.set_exception(std::current_exception());
          return;
        }
        links_[index].note_placement(*runner);
        loaded.set_value();
        Worker(*queue_, index, links_[index], clock_, *runner, model_, batch_size).run();
      }));
  return load;
}

void Scheduler::run_reader() {
  while (const auto slice = queue_->next_time_slice()) {
    queue_->end_time_slice(slice->order, slice->intake->read_time_slice(slice->order));
  }
}

std::shared_ptr<JobState> Scheduler::submit(Request request) {
  auto job = std::make_shared<JobState>([weak = std::weak_ptr(queue_)] {
    if (const auto queue = weak.lock()) queue->notify();
  });
  Announce announce = [&state = *job, on_segment = std::move(request.on_segment),
                       origin = request.origin](std::span<const Segment> result) {
    std::vector<Segment> segments(result.begin(), result.end());
    assembly::shift_times(segments, origin);
    state.publish(segments);
    for (const Segment& segment : segments) {
      if (on_segment && !state.ended()) on_segment(segment);
    }
  };
  assembly::Listeners& listeners = request.listeners;
  if (request.options.speakers) {
    listeners.insert(listeners.begin(),
                     std::make_unique<SpeakerLabeller>(
                         request.options, std::exchange(announce, [](auto /*unlabelled*/) {})));
  }
  listeners.insert(listeners.begin(),
                   std::make_unique<TranscriptBuilder>(*job, request.options, std::move(announce),
                                                       std::move(request.on_progress)));
  auto recording =
      std::make_shared<Recording>(model_, job, request.options, request.stage, request.priority,
                                  request.origin, std::move(request.listeners));
  auto intake = std::make_shared<Intake>(
      std::move(recording), std::move(request.input), model_.capabilities().windows, *queue_,
      ReadingHelp{clock_, helpers_ ? &*helpers_ : nullptr, spare_sections_});
  if (request.priority > kDefaultPriority) {
    while (intake->read_time_slice(0) == audio::Flow::more && !job->ended()) {
    }
  } else {
    queue_->submit(std::move(intake));
  }
  return job;
}

std::vector<std::future<void>> Scheduler::post_to_runners(
    const std::function<void(inference::Runner&)>& command) {
  std::vector<std::future<void>> results(links_.size());
  for (std::size_t i = 0; i < links_.size(); ++i) results[i] = links_[i].post(command);
  queue_->notify();
  return results;
}

std::vector<WorkerReport> Scheduler::reports() const {
  std::vector<WorkerReport> all(links_.size());
  for (std::size_t i = 0; i < links_.size(); ++i) all[i] = links_[i].report();
  return all;
}

}  // namespace pinna::engine
