// The queue's contents, as plain data for the policies, which never dereference the pointers.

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
  std::size_t helpers = 0;  ///< Threads that take sections, or part of the VAD, from the readers.
  /// How many sections of long recordings may be scanned ahead. With 0, no recording is divided.
  std::size_t sections = 0;
  /// How many recordings are read in rotation. Above 1, a new recording's first window may also
  /// overtake the waiting windows of long recordings.
  std::size_t interleave = 1;
  /// If nonzero, windows are encoded until this many bytes of encodings wait, and then decoded.
  std::size_t staged_bytes = 0;
  /// How long a partial batch waits while readers produce no windows, as in a long silence.
  std::chrono::milliseconds patience{500};
  /// How long a worker keeps its runner's caches once all work is done.
  std::chrono::milliseconds keep_warm{0};
  /// The initial backoffs: for a worker's pause after consecutive failures, and for the time that a
  /// failed replica rests.
  std::chrono::milliseconds first_pause{0};
  std::chrono::milliseconds first_rest{250};
};

struct QueuedRecording {
  enum class Status { ready, being_read, starved };

  std::uint64_t order = 0;
  Status status = Status::ready;
  bool was_woken = false;  ///< Its source signalled new data during its time slice.
  std::shared_ptr<Intake> intake = {};
};

struct QueuedWindow {
  std::uint64_t order = 0;  ///< `order` and `number` are copied from the ticket.
  std::size_t number = 0;
  std::size_t samples = 0;
  inference::Stage stage = inference::Stage::both;  ///< The stage that it waits for.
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
  std::vector<QueuedRecording> open = {};      ///< Least recently read first.
  bool newcomer_was_last = false;
  std::vector<QueuedWindow> windows = {};  ///< The look-ahead.
  Time last_arrival = {};
};

}  // namespace pinna::engine
