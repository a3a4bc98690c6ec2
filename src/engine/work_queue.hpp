#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <variant>
#include <vector>

#include "audio/source.hpp"
#include "engine/model.hpp"
#include "engine/ticket.hpp"

namespace pinna::engine {

/// What a recording is read from.
using Input = std::variant<audio::Opener, std::shared_ptr<const EncodedFile>>;

struct Submission {
  std::shared_ptr<Recording> recording;
  Input input = {};
};

struct QueueOptions {
  /// With it, windows are first encoded until that much waits, and then decoded.
  std::size_t staged_bytes = 0;
  /// The recordings that may be read side by side. With several, a newcomer may also pass the
  /// waiting windows of long ones.
  std::size_t interleave = 1;
};

/// Where callers, the reader and the workers meet: recordings waiting to be read, and a bounded
/// look-ahead of windows. The work of a recording that has ended is discarded.
class WorkQueue {
 public:
  static constexpr std::size_t kMostSubmissions = 256;

  WorkQueue(std::size_t longest_window, std::size_t workers, QueueOptions options = {})
      : longest_window_(longest_window), options_(options), workers_(workers) {}

  /// The look-ahead grows and shrinks with the workers' batches, which start at 1.
  void set_batch_size(std::size_t worker, std::size_t size);

  /// What a worker that is in the stage `current` should be ready for, if any window waits for it.
  [[nodiscard]] std::optional<Workload> workload_for(std::size_t worker, Stage current) const;

  /// Blocks while the queue is full.
  void submit(Submission submission);
  [[nodiscard]] bool has_room() const;

  /// For the reader: waits until a recording is due to be read for one more window. It has its
  /// input only in its first turn. Nothing, once the queue is closed.
  std::optional<Submission> next_turn();
  void push(std::unique_ptr<Ticket> ticket);
  void end_reading(const std::shared_ptr<Recording>& recording);

  /// Up to `room` windows: the oldest, and those nearest to it in length. None while a fuller
  /// batch is on its way. `holding` is how many the worker has in flight.
  Tickets take(std::size_t worker, std::size_t room, std::size_t holding,
               const Workload& workload = {.beam_size = std::numeric_limits<std::size_t>::max()});

  /// Returns windows to the front, past any bound.
  void put_back(Tickets tickets);
  /// Takes windows that are now to be decoded.
  void hold(Tickets tickets);

  /// Keeps work from a worker until the queue drains, unless it is the last one awake. In that
  /// case it wakes the others, since the fault lies with the window, and returns false.
  bool rest(std::size_t worker);

  /// A count of changes. `wait` returns once there has been another, or a batch has become due.
  [[nodiscard]] std::uint64_t version() const;
  void wait(std::uint64_t seen);
  void notify();

  /// Nothing is queued, being read or in flight.
  [[nodiscard]] bool drained() const;

  /// Cancels all that it holds, and all that comes later.
  void close();
  [[nodiscard]] bool closed() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct WorkerState {
    std::size_t batch_size = 1;
    std::size_t holding = 0;
    bool resting = false;
  };

  void changed();
  [[nodiscard]] bool is_staged() const { return options_.staged_bytes > 0; }
  [[nodiscard]] bool holds_enough() const;
  [[nodiscard]] std::size_t batch_total() const;
  [[nodiscard]] bool look_ahead_is_full() const;
  [[nodiscard]] bool newcomer_may_enter() const;
  [[nodiscard]] bool is_drained() const;
  [[nodiscard]] bool more_is_coming() const;
  [[nodiscard]] std::size_t fair_share(std::size_t worker, std::size_t eligible) const;

  std::size_t longest_window_;
  QueueOptions options_;
  mutable std::mutex mutex_;
  std::condition_variable condition_;
  std::uint64_t version_ = 0;
  std::deque<Submission> submissions_;
  std::deque<std::shared_ptr<Recording>> being_read_;  // The next is the first.
  bool newcomer_was_last_ = false;
  Tickets ready_;
  Clock::time_point last_arrival_;
  std::vector<WorkerState> workers_;
  bool closed_ = false;
};

/// What ends a job whose transcriber is destroyed.
Error shutdown_error();

}  // namespace pinna::engine
