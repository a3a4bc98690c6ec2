#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>

#include "pinna/export.hpp"
#include "pinna/job.hpp"

namespace pinna {

enum class JobOrder {
  submitted,  ///< Jobs are returned in submission order, and may still be running.
  ended,      ///< Jobs are returned as they end, so a slow input delays no other.
};

struct SequenceOptions {
  JobOrder order = JobOrder::submitted;
  /// The maximum number of jobs submitted but not yet returned. 0 means enough to fill the batches.
  std::size_t ahead = 0;
};

struct NumberedJob {
  std::size_t index = 0;  ///< The input's position, counted from 0.
  Job job;
};

/// The jobs of `Transcriber::transcribe_all`. It submits jobs only during its own calls, on the
/// caller's thread, and is not thread-safe. Destroying it cancels the jobs not yet returned.
class PINNA_API JobSequence {
 public:
  /// For a range-based `for`. Advancing destroys the previous job, unless it was moved out.
  class Iterator {
   public:
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): as with any iterator, not at the end.
    NumberedJob& operator*() { return *current_; }
    Iterator& operator++() {
      current_.reset();
      current_ = sequence_->next();
      return *this;
    }
    bool operator==(std::default_sentinel_t /*end*/) const { return !current_; }

   private:
    friend class JobSequence;
    explicit Iterator(JobSequence& sequence) : sequence_(&sequence), current_(sequence.next()) {}

    JobSequence* sequence_;
    std::optional<NumberedJob> current_;
  };

  JobSequence(JobSequence&& other) noexcept;
  JobSequence& operator=(JobSequence&& other) noexcept;
  JobSequence(const JobSequence&) = delete;
  JobSequence& operator=(const JobSequence&) = delete;
  ~JobSequence();

  /// Returns the next job, or nullopt after the last. An exception from the function given to
  /// `transcribe_all` propagates, and no job is lost.
  [[nodiscard]] std::optional<NumberedJob> next();

  /// Submits jobs as `next` does, waits at most `timeout`, and returns whether the next job or the
  /// end of the sequence is available.
  [[nodiscard]] bool wait_for(std::chrono::milliseconds timeout);

  Iterator begin() { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

 private:
  friend class Transcriber;
  struct State;
  JobSequence(std::function<std::optional<Job>()> submit_next, std::function<bool()> has_room,
              SequenceOptions options);

  std::unique_ptr<State> state_;
};

}  // namespace pinna
