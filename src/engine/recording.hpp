#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <variant>

#include "engine/assembler.hpp"
#include "engine/encoded_file.hpp"
#include "engine/excerpt.hpp"
#include "engine/heard_window.hpp"
#include "pinna/error.hpp"
#include "pinna/options.hpp"

namespace pinna::engine {

/// What some jobs need beside their options.
struct JobExtras {
  /// With it, the windows are only encoded, and go there.
  std::unique_ptr<EncodedWriter> writer = {};
  /// What the model makes of the options, from a caller who has many jobs with the same.
  std::optional<WindowOptions> window_options = {};
  /// Gets each window that leaves the recording unfinished, and makes `heard` count.
  std::function<void(HeardWindow)> on_window = {};
  std::vector<HeardWindow> heard = {};  ///< In an earlier run.
  std::function<void()> on_end = {};
};

/// One job: gathers its windows' results, runs its callbacks and holds its outcome. Thread-safe.
class Recording {
 public:
  /// Throws for options that the model cannot honour. `on_failure` runs if the job fails.
  Recording(const Model& model, TranscribeOptions options, std::function<void()> on_failure,
            JobExtras extras = {});

  [[nodiscard]] const TranscribeOptions& options() const { return options_; }
  [[nodiscard]] bool only_encodes() const { return extras_.writer != nullptr; }
  [[nodiscard]] std::size_t beam_size() const { return beam_size_; }

  /// Until the language is found, the windows go one at a time in the order of their numbers, so
  /// that the same one finds it whatever the batch.
  [[nodiscard]] bool may_start(std::size_t window) const;
  [[nodiscard]] WindowOptions window_options() const;
  void set_language(std::string language);
  void note_finished(std::size_t window);

  void expect_duration(std::optional<double> seconds);
  void expect_tracks(std::size_t count);
  void add(const Excerpt& excerpt, const search::Hypothesis& heard);
  /// Takes the part of a planned window that an earlier run has heard. False if any of it is left.
  bool resume(Excerpt& excerpt, std::size_t number);
  void finish_reading(std::int64_t samples, std::vector<std::string> warnings);

  /// Does nothing once the job has ended.
  void fail(const Error& error);

  [[nodiscard]] bool ended() const { return ended_; }

  /// These two also wait for a running callback, which may refer to the caller's stack.
  bool wait_for(std::chrono::milliseconds timeout) const;
  void wait() const;

  [[nodiscard]] Transcript get() const;

 private:
  using Outcome = std::variant<Transcript, Error>;

  template <class Change>
  void deliver(const Change& change);
  void take(const Excerpt& excerpt, HeardWindow heard);
  void announce(std::span<const Segment> segments);
  void complete();
  bool end(Outcome outcome);

  const Model& model_;
  TranscribeOptions options_;
  std::function<void()> on_failure_;
  JobExtras extras_;

  // Held while callbacks run. Recursive, since one may destroy its own job.
  mutable std::recursive_mutex delivery_mutex_;
  Assembler assembler_;
  std::vector<NbestList> nbest_;
  Progress progress_;
  std::int64_t done_samples_ = 0;
  std::optional<std::int64_t> total_samples_;
  std::vector<std::string> warnings_;
  std::map<std::string, std::size_t> samples_by_language_;

  mutable std::mutex state_mutex_;
  mutable std::condition_variable state_changed_;
  WindowOptions window_options_;
  std::size_t beam_size_ = window_options_.beam_size;
  std::size_t leading_window_ = 0;
  Outcome outcome_;
  std::atomic<bool> ended_{false};
};

}  // namespace pinna::engine
