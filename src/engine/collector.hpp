#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/task_pool.hpp"
#include "engine/ticket.hpp"
#include "engine/work_queue.hpp"
#include "inference/model.hpp"

namespace pinna::engine {

/// Takes a worker's decoded windows. It times their words and reviews them, and then either hands
/// them to their recordings or puts them back in the queue.
class Collector {
 public:
  Collector(WorkQueue& queue, const inference::Model& model) : queue_(queue), model_(model) {}
  /// Waits for the windows that it still has.
  ~Collector() { wait_until_fewer_than(1); }
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  /// Works on the caller's thread. If it throws, the caller still has the ticket.
  void collect(std::unique_ptr<Ticket>& ticket, search::WindowResult result) const;
  /// Works on another thread, so that a device is not kept waiting. An error fails the job. Blocks
  /// while it has `limit` windows, so that a slow callback cannot make memory grow.
  void collect_beside(std::unique_ptr<Ticket> ticket, search::WindowResult result,
                      std::size_t limit);

  /// How many windows it has. The queue is notified whenever that falls.
  [[nodiscard]] std::size_t unfinished() const;

 private:
  std::unique_ptr<Ticket> split_off_remainder(Ticket& ticket,
                                              const search::WindowResult& result) const;
  void put_back(Tickets tickets) const;
  void wait_until_fewer_than(std::size_t limit);
  void count_finished();

  WorkQueue& queue_;
  const inference::Model& model_;
  mutable std::mutex mutex_;
  std::condition_variable finished_;
  std::size_t unfinished_ = 0;
  TaskPool threads_{4};  // Last, so that they end before the rest is destroyed.
};

}  // namespace pinna::engine
