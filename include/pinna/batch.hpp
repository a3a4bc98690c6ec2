// Corpus jobs: resumable, sharded transcription of all the rows of a manifest.

#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "pinna/export.hpp"
#include "pinna/manifest.hpp"
#include "pinna/options.hpp"

namespace pinna {

class Transcriber;
namespace corpus {
class Job;
}

/// One of `count` partitions of a manifest. Rows are assigned by their keys, not their positions.
struct Shard {
  int index = 0;  ///< Counted from 0.
  int count = 1;

  friend bool operator==(const Shard&, const Shard&) = default;
};

/// This process's rank in a cluster job.
struct Rank {
  Shard shard;
  std::optional<int> local;  ///< The rank among this machine's processes.
};

/// Reads the rank from torchrun's or Slurm's environment variables. Throws `invalid_argument` if
/// neither has set them.
PINNA_API Rank rank_from_environment();

/// Returns a shard's output path: "out.jsonl" becomes "out.3-of-8.jsonl".
PINNA_API std::filesystem::path shard_output(const std::filesystem::path& output, Shard shard);

struct BatchProgress {
  std::size_t done = 0;                   ///< Rows with a transcript, from this run or earlier.
  std::size_t failed = 0;                 ///< Rows with an error, from this run or earlier.
  std::size_t earlier = 0;                ///< Rows finished by earlier runs.
  std::optional<std::size_t> total = {};  ///< The number of rows, once they have been counted.
  double audio_seconds = 0;               ///< Audio transcribed in this run.
  double elapsed_seconds = 0;
  std::optional<double> seconds_left = {};
  bool finished = false;       ///< Every row has a line in the output.
  std::size_t incomplete = 0;  ///< Rows in `done` whose audio could not all be read.
};

struct BatchOptions {
  std::filesystem::path manifest;  ///< Any input that `ManifestReader` accepts, except a pipe.
  std::filesystem::path output;    ///< A JSON Lines file. The resume state is in OUTPUT.state.
  Shard shard = {};
  bool retry_failed = false;  ///< Transcribes failed and incomplete rows again.
  /// Called several times a second on the thread of `run`. If it throws, `run` saves the finished
  /// work and rethrows.
  std::function<void(const BatchProgress&)> on_progress = {};
  ManifestOptions reading = {};
  /// Called on the thread of `run` with each transcript before it is stored. It sees a row again if
  /// the process is killed in between. An exception ends the job and leaves the row unfinished.
  std::function<void(const ManifestRow&, const Transcript&)> on_transcript = {};
};

/// Transcribes a corpus, resuming from wherever an earlier run on the same output stopped.
class PINNA_API BatchJob {
 public:
  /// Checks and locks the output, so that mistakes show before a model is loaded. Throws `io` if
  /// another job holds the lock, and `invalid_argument` if the file contains anything but results.
  explicit BatchJob(BatchOptions options);
  ~BatchJob();
  BatchJob(const BatchJob&) = delete;
  BatchJob& operator=(const BatchJob&) = delete;

  /// Transcribes the rows that have no result or whose recording has changed, and returns the final
  /// progress. A row that fails gets a line with its error. Throws `invalid_argument` if the model
  /// or options would give different text than earlier runs did, or if the stored results belong to
  /// other recordings with the same names. Throws `io` if the results cannot be written.
  BatchProgress run(Transcriber& transcriber, const TranscribeOptions& options = {});

  /// Makes `run` save the finished work and return, or throw if saving fails. Safe to call from any
  /// thread and from a signal handler.
  void stop() noexcept;

 private:
  std::unique_ptr<corpus::Job> job_;
};

/// Merges the shards' results into one job's output, in manifest order. Throws `io` and writes
/// nothing unless every row appears exactly once and all shards used the same model and options.
PINNA_API BatchProgress merge_shards(const std::filesystem::path& manifest,
                                     std::span<const std::filesystem::path> shards,
                                     const std::filesystem::path& output);

}  // namespace pinna
