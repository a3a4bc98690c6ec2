#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <vector>

#include "engine/model.hpp"
#include "engine/stage_clock.hpp"
#include "engine/work_queue.hpp"
#include "engine/worker_link.hpp"

namespace pinna::engine {

using RunnerFactory = std::function<std::unique_ptr<Runner>()>;

/// The threads of a transcriber: one reader, and one worker for each runner.
class Scheduler {
 public:
  /// Each runner is made, used and destroyed on its worker's thread. A factory's error passes.
  Scheduler(const Model& model, const std::vector<RunnerFactory>& factories, std::size_t batch_size,
            QueueOptions options = {});
  ~Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  std::shared_ptr<Recording> submit(Input input, TranscribeOptions options, JobExtras extras = {});
  /// Whether `submit` would return at once.
  [[nodiscard]] bool has_room() const { return queue_->has_room(); }

  /// Runs `command` on every worker once its rows have run out, and rethrows the first failure.
  void with_each_runner(const std::function<void(Runner&)>& command);

  [[nodiscard]] std::vector<WorkerReport> reports() const;
  [[nodiscard]] StageSeconds seconds() const { return clock_.totals(); }

 private:
  std::future<void> start_worker(std::size_t index, RunnerFactory factory, std::size_t batch_size);
  void stop();

  const Model& model_;
  StageClock clock_;
  std::shared_ptr<WorkQueue> queue_;
  std::vector<WorkerLink> links_;
  std::vector<std::jthread> threads_;
};

}  // namespace pinna::engine
