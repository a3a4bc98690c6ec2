#include "engine/worker_link.hpp"

#include <algorithm>

namespace pinna::engine {

std::future<void> WorkerLink::post(std::function<void(inference::Runner&)> command) {
  const std::scoped_lock lock(mutex_);
  return commands_
      .emplace_back([this, run = std::move(command)](inference::Runner& runner) {
        run(runner);
        note_placement(runner);
      })
      .get_future();
}

bool WorkerLink::has_commands() const {
  const std::scoped_lock lock(mutex_);
  return !commands_.empty();
}

void WorkerLink::run_commands(inference::Runner& runner) {
  std::vector<Command> due;
  {
    const std::scoped_lock lock(mutex_);
    due.swap(commands_);
  }
  for (Command& command : due) command(runner);
}

void WorkerLink::note_placement(const inference::Runner& runner) {
  const std::scoped_lock lock(mutex_);
  auto& [statistics, devices] = report_;
  for (const inference::PartInfo& part : inference::kParts) {
    const auto& device = statistics.*part.place = runner.place_of(part.part);
    if (device && std::ranges::count(devices, *device) == 0) devices.push_back(*device);
  }
}

void WorkerLink::note_step(std::size_t rows, std::size_t finished) {
  const std::scoped_lock lock(mutex_);
  ++report_.statistics.batch_sizes[rows];
  report_.statistics.windows += finished;
  report_.statistics.fault.clear();
}

void WorkerLink::note_failure(std::string device_fault) {
  const std::scoped_lock lock(mutex_);
  ++report_.statistics.failed_batches;
  report_.statistics.fault = std::move(device_fault);
}

WorkerReport WorkerLink::report() const {
  const std::scoped_lock lock(mutex_);
  return report_;
}

}  // namespace pinna::engine
