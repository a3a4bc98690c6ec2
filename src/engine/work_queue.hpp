#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "audio/source.hpp"
#include "engine/policies.hpp"

namespace pinna::engine {

/// The queue that callers, readers and workers share. It only locks and waits; `policy` makes the
/// decisions. Work for a job that has ended is discarded.
class WorkQueue {
 public:
  static constexpr std::size_t kMaxSubmissions = 256;

  WorkQueue(std::size_t longest_window, std::size_t workers, QueueOptions options)
      : state_{options, longest_window, std::vector<WorkerLoad>(workers)} {}

  // For callers.

  /// Blocks while the queue is full.
  void submit(std::shared_ptr<Intake> intake);
  [[nodiscard]] bool has_room() const;
  /// Call after a job fails, a language gate advances or a command is posted to a worker.
  void notify();
  /// Cancels all queued work, and any that is submitted later.
  void close();
  [[nodiscard]] bool closed() const;

  // For readers. A recording is identified by its `order`.

  /// Blocks until a recording is due to be read. Returns nullopt once the queue is closed.
  std::optional<QueuedRecording> next_time_slice();
  void push(std::unique_ptr<Ticket> ticket);
  void end_time_slice(std::uint64_t order, audio::Flow flow);
  /// Called by a starved recording's source when it has more data.
  void wake(std::uint64_t order);

  // For workers.

  /// The look-ahead grows and shrinks with the workers' batches, which start at 1.
  void set_batch_size(std::size_t worker, std::size_t size);
  [[nodiscard]] std::optional<inference::Workload> workload_for(std::size_t worker,
                                                                inference::Stage current) const;
  /// `holding` is the number of windows that the worker has in flight.
  Tickets take(std::size_t worker, policy::Capacity capacity, std::size_t holding,
               const inference::Workload& workload);
  /// Returns windows to the front of the queue, ignoring its limits.
  void put_back(Tickets tickets);
  /// Appends encoded windows, to wait for the decode stage.
  void hold(Tickets tickets);
  /// Withholds work from a worker until `end_rest` or until the queue drains. If every other worker
  /// is resting or in `failed_on`, the window is to blame: wakes all workers and returns false.
  bool rest(std::size_t worker, const std::set<std::size_t>& failed_on);
  void end_rest(std::size_t worker);
  [[nodiscard]] bool drained() const;
  [[nodiscard]] const QueueOptions& options() const { return state_.options; }
  /// A change counter. `wait` returns once it differs from `seen`, a partial batch is due, or the
  /// deadline passes.
  [[nodiscard]] std::uint64_t version() const;
  void wait(std::uint64_t seen, std::optional<Time> deadline = {});

 private:
  void changed();
  void notify_workers();
  [[nodiscard]] QueuedWindow queued(std::unique_ptr<Ticket> ticket) const;
  void insert(Tickets tickets, bool at_front);
  void wake_all_workers();

  mutable std::mutex mutex_;
  std::condition_variable for_callers_;
  std::vector<std::condition_variable*> idle_readers_;
  std::condition_variable for_workers_;
  QueueState state_;
  std::uint64_t submissions_ = 0;
  std::uint64_t version_ = 0;
  bool closed_ = false;
};

/// The error for a job whose transcriber is destroyed.
Error shutdown_error();

}  // namespace pinna::engine
