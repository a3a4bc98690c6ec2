#pragma once

#include <map>
#include <set>

#include "corpus/audio_checksums.hpp"
#include "corpus/plans.hpp"
#include "corpus/slices.hpp"
#include "corpus/state_folder.hpp"

namespace pinna::corpus {

/// Keeps a transcriber busy with a job's rows, and stores the results as they finish. Only the
/// calling thread writes the files, so a slow disk blocks no worker.
class Run {
 public:
  struct Tally {
    std::size_t done = 0;
    std::size_t incomplete = 0;
    std::size_t failed = 0;
    double seconds = 0;  ///< Audio transcribed, including parts of unfinished rows.
    double weight = 0;
    double resumed_weight = 0;  ///< The part of `weight` that took no time in this run.
  };

  Run(api::Core& core, TranscribeOptions options, Slices& slices, const StateFolder& state,
      const File& output, std::string settings_mark);
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  /// Submits rows and stores results, waiting at most 0.1 s. Returns false once all rows are
  /// stored.
  bool advance();
  /// Cancels the rows in flight, and stores everything that has finished.
  void shut_down();
  [[nodiscard]] Tally tally() const;

  std::function<void(const ManifestRow&, const Transcript&)> on_transcript;

 private:
  struct Active {
    WeighedRow source;
    pinna::Job job;
    std::set<std::string> precisions = {};
    double resumed_seconds = 0;
    bool has_windows = false;
    std::shared_ptr<const AudioState> audio = {};  // Known once the row has been opened.
  };
  struct Mailbox;

  void submit(WeighedRow source);
  bool try_again();
  void store_updates(std::chrono::milliseconds patience);
  void add_stamp(const Active& active) const;
  void store_outcome(const Active& active);
  void handle_error(const WeighedRow& source, const Error& error);
  void store_failure(const WeighedRow& source, const Error& error);
  void sync();
  void cancel_all();

  api::Core& core_;
  std::string precision_;
  std::string settings_mark_;
  std::shared_ptr<AudioChecksums> checksums_ = std::make_shared<AudioChecksums>();
  Plans plans_;
  Slices& slices_;
  const StateFolder& state_;
  const File& output_;
  std::shared_ptr<Mailbox> mailbox_;
  std::map<std::size_t, Active> active_;  // Keyed by submission number.
  // Keys of finished rows whose saved windows await deletion.
  std::vector<std::uint64_t> unsynced_;
  // Rows that failed on a device or model error, and await a retry.
  std::vector<std::pair<WeighedRow, Error>> retry_later_;
  std::size_t submitted_ = 0;
  std::size_t consecutive_errors_ = 0;
  std::chrono::steady_clock::time_point next_sync_;
  Tally tally_;
};

}  // namespace pinna::corpus
