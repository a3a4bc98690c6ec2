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

/// One of `count` shares of a manifest. A row's share follows from its key, not from its place.
struct Shard {
  int index = 0;  ///< From 0.
  int count = 1;

  friend bool operator==(const Shard&, const Shard&) = default;
};

/// This process's place in a cluster job.
struct Rank {
  Shard shard;
  std::optional<int> local;  ///< Among the processes of its machine.
};

/// From torchrun's or Slurm's variables. Throws `invalid_argument` where there are none.
PINNA_API Rank rank_from_environment();

/// "out.jsonl" becomes "out.3-of-8.jsonl".
PINNA_API std::filesystem::path shard_output(const std::filesystem::path& output, Shard shard);

struct BatchProgress {
  std::size_t done = 0;  ///< These two include earlier runs' rows.
  std::size_t failed = 0;
  std::size_t earlier = 0;                ///< Rows finished by earlier runs.
  std::optional<std::size_t> total = {};  ///< Known once the manifest has been counted.
  double audio_seconds = 0;               ///< Transcribed in this run.
  double elapsed_seconds = 0;
  std::optional<double> seconds_left = {};
  bool finished = false;       ///< Every row has its line.
  std::size_t incomplete = 0;  ///< Rows that are done, but whose audio could not all be read.
};

struct BatchOptions {
  std::filesystem::path manifest;  ///< Anything that `ManifestReader` takes, but no pipe.
  std::filesystem::path output;    ///< JSON Lines. Its state is the folder OUTPUT.state.
  Shard shard = {};
  bool retry_failed = false;  ///< Also does the incomplete rows again.
  /// Runs several times a second on the thread of `run`, which passes an exception on.
  std::function<void(const BatchProgress&)> on_progress = {};
  ManifestOptions reading = {};
  /// Sees each row's transcript on that thread before it is stored, and so again if a kill comes
  /// between. An exception ends the job, and leaves the row to be done.
  std::function<void(const ManifestRow&, const Transcript&)> on_transcript = {};
};

/// Transcribes a corpus, and goes on from wherever an earlier run on the same output ended.
class PINNA_API BatchJob {
 public:
  /// Takes the output for itself, so that a fault shows before a model is loaded. Throws `io` if
  /// another job has it, and `invalid_argument` if it holds anything but results.
  explicit BatchJob(BatchOptions options);
  ~BatchJob();
  BatchJob(const BatchJob&) = delete;
  BatchJob& operator=(const BatchJob&) = delete;

  /// A row that fails gets a line with its error, and one whose recording has changed is done
  /// again. Throws `invalid_argument` if the model or the options would give another text than
  /// before, or if the results are of other recordings with the same names, and `io` if the results
  /// cannot be written.
  BatchProgress run(Transcriber& transcriber, const TranscribeOptions& options = {});

  /// Makes `run` save what is done and return, or throw if it cannot. Safe in any thread, and in a
  /// signal handler.
  void stop() noexcept;

 private:
  std::unique_ptr<corpus::Job> job_;
};

/// Joins the results of shards, in the manifest's order, as one job's output. Throws `io` and
/// writes nothing unless each row is there once, and all were made with the same model and options.
PINNA_API BatchProgress merge_shards(const std::filesystem::path& manifest,
                                     std::span<const std::filesystem::path> shards,
                                     const std::filesystem::path& output);

}  // namespace pinna
