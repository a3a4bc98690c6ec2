#pragma once

#include "corpus/run.hpp"

namespace pinna::corpus {

/// The implementation of `BatchJob`.
class Job {
 public:
  explicit Job(BatchOptions options);

  BatchProgress run(api::Core& core, const TranscribeOptions& options);
  void stop() noexcept { stopping_ = true; }

 private:
  /// Returns the settings to store. Throws if they differ from those of the existing results.
  Settings adopt(const Settings& settings, const ResultIndex& results);
  void drop_lines(ResultIndex& results, const std::function<bool(const StoredLine&)>& goes);
  /// Drops the lines of rows that must be redone, and returns whether any row needs transcribing.
  bool recover(const Settings& settings, ResultIndex& results);
  bool transcribe(api::Core& core, const TranscribeOptions& options, const Settings& settings,
                  const ResultIndex& results);
  void put_in_order(const ResultIndex& results);
  [[nodiscard]] bool was_begun_greedy(const api::Core& core, TranscribeOptions options,
                                      const ResultIndex& results) const;
  void work(api::Core& core, TranscribeOptions options);
  void warn_once(const std::vector<std::string>& warnings);
  void report();
  void heartbeat();

  BatchOptions options_;
  StateFolder state_;
  std::optional<ResultIndex> initial_index_;
  bool ignores_start_end_ =
      false;  // Start and end fields are ignored because the job began that way.
  std::atomic<bool> stopping_{false};
  BatchProgress progress_;
  std::set<std::string> warned_;
  std::exception_ptr callback_error_;
  std::chrono::steady_clock::time_point start_;
  std::chrono::steady_clock::time_point next_report_;
};

}  // namespace pinna::corpus
