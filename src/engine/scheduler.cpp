#include "engine/scheduler.hpp"

#include "engine/reader.hpp"
#include "engine/worker.hpp"

namespace pinna::engine {

Scheduler::Scheduler(const Model& model, const std::vector<RunnerFactory>& factories,
                     std::size_t batch_size, QueueOptions options)
    : model_(model),
      queue_(std::make_shared<WorkQueue>(model.window_limits().longest, factories.size(), options)),
      links_(factories.size()) {
  try {
    std::vector<std::future<void>> loads(factories.size());
    for (std::size_t i = 0; i < factories.size(); ++i) {
      loads[i] = start_worker(i, factories[i], batch_size);
    }
    for (auto& load : loads) load.get();
    threads_.emplace_back([this] { read_submissions(*queue_, model_.window_limits(), clock_); });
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
  threads_.emplace_back(
      [this, index, batch_size, make = std::move(factory), loaded = std::move(promise)]() mutable {
        std::unique_ptr<Runner> runner;
        try {
          runner = clock_.time(&StageSeconds::loading, make);
        } catch (...) {
          loaded.set_exception(std::current_exception());
          return;
        }
        links_[index].note_placement(*runner);
        loaded.set_value();
        Worker(*queue_, index, links_[index], clock_, *runner, model_.window_limits(), batch_size)
            .run();
      });
  return load;
}

std::shared_ptr<Recording> Scheduler::submit(Input input, TranscribeOptions options,
                                             JobExtras extras) {
  auto recording = std::make_shared<Recording>(
      model_, std::move(options),
      [weak = std::weak_ptr(queue_)] {
        if (const auto queue = weak.lock()) queue->notify();
      },
      std::move(extras));
  queue_->submit({recording, std::move(input)});
  return recording;
}

void Scheduler::with_each_runner(const std::function<void(Runner&)>& command) {
  std::vector<std::future<void>> results(links_.size());
  for (std::size_t i = 0; i < links_.size(); ++i) results[i] = links_[i].post(command);
  queue_->notify();
  for (const auto& result : results) result.wait();
  for (auto& result : results) result.get();
}

std::vector<WorkerReport> Scheduler::reports() const {
  std::vector<WorkerReport> all(links_.size());
  for (std::size_t i = 0; i < links_.size(); ++i) all[i] = links_[i].report();
  return all;
}

}  // namespace pinna::engine
