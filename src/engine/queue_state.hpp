// What the queue holds, as plain facts for the policies. They never follow the pointers.

#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "engine/ticket.hpp"

namespace pinna::engine {

class Intake;
using Time = std::chrono::steady_clock::time_point;

struct QueueOptions {
  std::size_t readers = 1;
  std::size_t helpers = 0;  ///< Threads that take part of the voice detection from the readers.
  /// The recordings that take turns. With several, a newcomer may also pass the waiting windows of
  /// long ones.
  std::size_t interleave = 1;
  /// With it, windows are first encoded until that much waits, and then decoded.
  std::size_t staged_bytes = 0;
  /// How long a batch waits to be filled by readers that bring nothing, as on a long silence.
  std::chrono::milliseconds patience{500};
  /// How long a worker keeps its runner's caches once all work is done.
  std::chrono::milliseconds keep_warm{0};
  /// The first of the pauses after failures that follow each other, and of a failed replica's
  /// rests.
  std::chrono::milliseconds first_pause{0};
  std::chrono::milliseconds first_rest{250};
};

struct QueuedRecording {
  enum class Status { ready, being_read, starved };

  std::uint64_t order = 0;
  Status status = Status::ready;
  bool was_woken = false;  ///< During its turn.
  std::shared_ptr<Intake> intake = {};
};

struct QueuedWindow {
  std::uint64_t order = 0;  ///< These two are the ticket's.
  std::size_t number = 0;
  std::size_t samples = 0;
  inference::Stage stage = inference::Stage::both;  ///< What it waits for.
  std::size_t beam_size = 1;
  std::size_t encoded_bytes = 0;
  bool awaits_language = false;
  std::size_t overtaken = 0;             ///< How many new windows have been placed ahead of it.
  Priority priority = kDefaultPriority;  ///< Its recording's, before ageing.
  std::size_t age = 0;  ///< How many batches of a higher priority have been taken in its place.
  std::unique_ptr<Ticket> ticket = {};
};

struct WorkerLoad {
  std::size_t batch_size = 1;
  std::size_t holding = 0;
  bool is_resting = false;
};

struct QueueState {
  QueueOptions options;
  std::size_t longest_window = 0;
  std::vector<WorkerLoad> workers = {};
  std::deque<QueuedRecording> submitted = {};  ///< Not yet opened.
  std::vector<QueuedRecording> open = {};      ///< The one whose turn was longest ago is first.
  bool newcomer_was_last = false;
  std::vector<QueuedWindow> windows = {};  ///< The look-ahead.
  Time last_arrival = {};
};

}  // namespace pinna::engine
