#pragma once

#include "corpus/result_index.hpp"
#include "corpus/shards.hpp"
#include "corpus/state_folder.hpp"

namespace pinna::corpus {

using Order = std::vector<const StoredLine*>;
/// The new text of lines that were written for one row and now go to another with the same key.
using Rewritten = std::map<const StoredLine*, std::string>;
/// Called every few thousand rows of a long pass. It may throw to cancel the pass.
using Heartbeat = std::function<void()>;

/// The stored results, sorted into manifest order.
struct Arrangement {
  Arrangement(const std::filesystem::path& manifest, const ManifestOptions& reading, Shard shard,
              const ResultIndex& results, const Heartbeat& heartbeat);

  /// Transcripts of rows that are no longer in the manifest come last. Such rows' failures are
  /// dropped, as are lines that a retry has replaced.
  Order order;
  Rewritten rewritten;
  std::vector<std::string> warnings;  ///< Warnings from reading the manifest.
  std::size_t done = 0;
  std::size_t incomplete = 0;  ///< Rows in `done` that are incomplete.
  std::size_t failed = 0;
  std::size_t unclaimed = 0;   ///< Lines at the end of `order` that no row claimed.
  std::size_t duplicates = 0;  ///< Unclaimed lines whose row already has another line.
  std::size_t missing = 0;
  std::vector<std::string> first_missing;
};

/// Throws `invalid_argument` if the manifest and the output are the same file.
void check_different_files(const std::filesystem::path& manifest,
                           const std::filesystem::path& output);

/// Atomically replaces the output with the lines in `order`.
void write_lines(const ResultIndex& results, const Order& order, const Rewritten& rewritten,
                 const StateFolder& state, const Heartbeat& heartbeat);

}  // namespace pinna::corpus
