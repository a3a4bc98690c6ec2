#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "audio/source.hpp"
#include "engine/policies.hpp"

namespace pinna::engine {

/// Where callers, readers and workers meet. It locks and waits; the policies decide. The work of a
/// job that has ended is discarded.
class WorkQueue {
 public:
  static constexpr std::size_t kMostSubmissions = 256;

  WorkQueue(std::size_t longest_window, std::size_t workers, QueueOptions options)
      : state_{options, longest_window, std::vector<WorkerLoad>(workers)} {}

  // For callers.

  /// Blocks while the queue is full.
  void submit(std::shared_ptr<Intake> intake);
  [[nodiscard]] bool has_room() const;
  /// After a job has failed, a language gate has moved or a worker has been sent a command.
  void notify();
  /// Cancels all that it holds, and all that comes later.
  void close();
  [[nodiscard]] bool closed() const;

  // For readers. A recording is known by its order.

  /// Waits until a recording is due to be read. Nothing, once the queue is closed.
  std::optional<QueuedRecording> next_time_slice();
  void push(std::unique_ptr<Ticket> ticket);
  void end_time_slice(std::uint64_t order, audio::Flow flow);
  /// For a starved recording's source.
  void wake(std::uint64_t order);

  // For workers.

  /// The look-ahead grows and shrinks with the workers' batches, which start at 1.
  void set_batch_size(std::size_t worker, std::size_t size);
  [[nodiscard]] std::optional<inference::Workload> workload_for(std::size_t worker,
                                                                inference::Stage current) const;
  /// `holding` is how many the worker has in flight.
  Tickets take(std::size_t worker, policy::Capacity capacity, std::size_t holding,
               const inference::Workload& workload);
  /// Returns windows to the front, past any bound.
  void put_back(Tickets tickets);
  /// Takes windows that are now to be decoded.
  void hold(Tickets tickets);
  /// Keeps work from a worker until it wakes or the queue drains. But if each of the others is
  /// resting or has failed on the same window, the fault lies with that: all wake, and it is false.
  bool rest(std::size_t worker, const std::set<std::size_t>& failed_on);
  void end_rest(std::size_t worker);
  [[nodiscard]] bool drained() const;
  [[nodiscard]] const QueueOptions& options() const { return state_.options; }
  /// A count of changes. `wait` returns once there has been another, or a batch has become due,
  /// or at the deadline.
  [[nodiscard]] std::uint64_t version() const;
  void wait(std::uint64_t seen, std::optional<Time> deadline = {});

 private:
  void changed();
  void tell_workers();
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

/// What ends a job whose transcriber is destroyed.
Error shutdown_error();

}  // namespace pinna::engine
