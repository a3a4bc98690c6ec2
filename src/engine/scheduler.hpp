#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "engine/intake.hpp"
#include "engine/worker_link.hpp"

namespace pinna::engine {

using RunnerFactory = std::function<std::unique_ptr<inference::Runner>()>;

/// Everything needed to run a job.
struct Request {
  Input input;
  search::WindowOptions options;
  std::function<void(const Segment&)> on_segment = {};
  std::function<void(const Progress&)> on_progress = {};
  /// Or `encode`, for a listener that takes the encoder's output, or `speakers` to only diarize.
  inference::Stage stage = inference::Stage::both;
  assembly::Listeners listeners = {};  ///< Called after the transcript builder.
  /// Above the default, `submit` reads the input itself, so that the request waits for no reader.
  /// The input must then be a few seconds of samples in memory.
  Priority priority = kDefaultPriority;
  double origin = 0;  ///< The first sample's time in the results, in seconds.
};

/// The threads of a transcriber: a pool of readers, and one worker for each runner.
class Scheduler {
 public:
  /// Each runner is made, used and destroyed on its worker's thread. Rethrows a factory's error.
  Scheduler(const inference::Model& model, const std::vector<RunnerFactory>& factories,
            std::size_t batch_size, QueueOptions options);
  ~Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  std::shared_ptr<JobState> submit(Request request);
  /// Whether `submit` would return at once.
  [[nodiscard]] bool has_room() const { return queue_->has_room(); }

  /// Has every worker run `command` once its windows in flight have finished.
  std::vector<std::future<void>> post_to_runners(
      const std::function<void(inference::Runner&)>& command);

  [[nodiscard]] std::vector<WorkerReport> reports() const;
  [[nodiscard]] StageClock::Totals seconds() const { return clock_.totals(); }

 private:
  std::future<void> start_worker(std::size_t index, RunnerFactory factory, std::size_t batch_size);
  void run_reader();
  void stop();

  const inference::Model& model_;
  StageClock clock_;
  std::optional<TaskPool> helpers_;
  std::shared_ptr<std::atomic<std::int64_t>> spare_sections_;
  std::shared_ptr<WorkQueue> queue_;
  std::vector<WorkerLink> links_;
  std::vector<std::jthread> threads_;
};

}  // namespace pinna::engine
