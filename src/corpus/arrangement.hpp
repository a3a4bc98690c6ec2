#pragma once

#include "corpus/result_index.hpp"
#include "corpus/shards.hpp"
#include "corpus/state_folder.hpp"

namespace pinna::corpus {

using Order = std::vector<const StoredLine*>;
/// Lines that were made for another row with the same key, as they are to be for their own.
using Rewritten = std::map<const StoredLine*, std::string>;
/// Runs every few thousand rows of a long pass, and may throw.
using Heartbeat = std::function<void()>;

/// Stored results in the order of a manifest.
struct Arrangement {
  Arrangement(const std::filesystem::path& manifest, const ManifestOptions& reading, Shard shard,
              const ResultIndex& results, const Heartbeat& heartbeat);

  /// Transcripts of rows that have left the manifest are kept at the end; their failures are not,
  /// and nor is what a retry has replaced.
  Order order;
  Rewritten rewritten;
  std::vector<std::string> warnings;  ///< The manifest's.
  std::size_t done = 0;
  std::size_t incomplete = 0;  ///< Of those that are done.
  std::size_t failed = 0;
  std::size_t strays = 0;   ///< Those at the end.
  std::size_t doubled = 0;  ///< Of those, the ones whose row has another line.
  std::size_t missing = 0;
  std::vector<std::string> first_missing;
};

/// Throws `invalid_argument` if they are one file.
void check_apart(const std::filesystem::path& manifest, const std::filesystem::path& output);

/// Replaces the output by these lines, atomically.
void write_lines(const ResultIndex& results, const Order& order, const Rewritten& rewritten,
                 const StateFolder& state, const Heartbeat& heartbeat);

}  // namespace pinna::corpus
