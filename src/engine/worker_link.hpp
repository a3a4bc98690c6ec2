#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "inference/model.hpp"
#include "pinna/statistics.hpp"

namespace pinna::engine {

struct WorkerReport {
  ReplicaStatistics statistics;
  std::vector<Device> devices;  ///< Every device on which a part has been loaded.
};

/// The channel between a worker and other threads: commands go in, and statistics come out.
class WorkerLink {
 public:
  using Command = std::packaged_task<void(inference::Runner&)>;

  std::future<void> post(std::function<void(inference::Runner&)> command);
  [[nodiscard]] bool has_commands() const;
  void run_commands(inference::Runner& runner);

  void note_placement(const inference::Runner& runner);
  void note_step(std::size_t rows, std::size_t finished);
  void note_failure(std::string device_fault);
  [[nodiscard]] WorkerReport report() const;

 private:
  mutable std::mutex mutex_;
  std::vector<Command> commands_;
  WorkerReport report_;
};

}  // namespace pinna::engine
