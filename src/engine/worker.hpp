#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>

#include "base/backoff.hpp"
#include "base/recovery.hpp"
#include "engine/collector.hpp"
#include "engine/stage_clock.hpp"
#include "engine/work_queue.hpp"
#include "engine/worker_link.hpp"
#include "inference/model.hpp"

namespace pinna::engine {

/// The continuous-batching loop of one runner. Windows join as others finish, and each result is in
/// host memory before it is handed to its recording.
class Worker {
 public:
  Worker(WorkQueue& queue, std::size_t index, WorkerLink& link, StageClock& clock,
         inference::Runner& runner, const inference::Model& model, std::size_t batch_size)
      : queue_(queue),
        index_(index),
        link_(link),
        clock_(clock),
        runner_(runner),
        model_(model),
        batch_size_(batch_size),
        recovery_(batch_size, queue.options().first_pause) {}

  /// Returns once the queue is closed.
  void run();

 private:
  bool advance();
  [[nodiscard]] Priority priority_in_flight() const;
  void drop_ended();
  bool start_diarizing();
  void advance_diarizing();
  std::vector<const inference::Window*> take(policy::Capacity capacity,
                                             const inference::Workload& workload);
  void prepare(const inference::Workload& workload);
  bool admit();
  void encode(std::span<const inference::Window* const> windows);
  void step();
  void collect(const inference::Window* window, search::WindowResult result);
  void recover(const Error& error);
  void give_up(Ticket& ticket, const Error& error);
  void note_success(std::size_t windows);
  void release();
  std::optional<Time> release_when_cold();
  [[nodiscard]] std::size_t current_size() const {
    return std::min(recovery_.batch_size(), rows_that_fit_);
  }
  Tickets::iterator find(const inference::Window* window);

  WorkQueue& queue_;
  std::size_t index_;
  WorkerLink& link_;
  StageClock& clock_;
  inference::Runner& runner_;
  const inference::Model& model_;
  std::size_t batch_size_;
  Recovery recovery_;
  Collector collector_{queue_, model_};
  Tickets in_flight_;
  Tickets diarizing_;
  inference::PendingVoices voices_;  // Of `diarizing_`.
  bool has_stepped_ = false;         // Since a speaker model was queued.
  std::size_t rows_that_fit_ = 0;    // 0 until the runner has been prepared for a workload.
  inference::Workload workload_{.beam_size = 0};  // What the runner is prepared for.
  bool is_warm_ = false;                          // The runner may hold caches.
  Time last_work_;
  Time last_live_ = Time::min();
  Backoff rest_backoff_{queue_.options().first_rest};
  std::optional<Time> pause_end_;
  std::optional<Time> rest_end_;
};

}  // namespace pinna::engine
