// Finds the finished rows of a job whose recordings have changed since they were transcribed.
#pragma once

#include <unordered_set>

#include "corpus/arrangement.hpp"

namespace pinna::corpus {

/// Returns the canonical path of the folder that the manifest's relative paths start from.
std::string origin_of(const BatchOptions& options);

/// Keys omit that folder, so that a corpus can be moved. Throws `invalid_argument` if the first
/// rows show that this is a different corpus with the same file names.
void check_same_corpus(const BatchOptions& options, const ResultIndex& results,
                       const Heartbeat& heartbeat);

struct Freshness {
  /// Reads only the recordings whose stamps have changed, and stores the new stamp if the content
  /// has not. A missing recording keeps its result.
  Freshness(const BatchOptions& options, const ResultIndex& results, const StateFolder& state,
            bool has_moved, const Heartbeat& heartbeat);

  std::unordered_set<std::uint64_t> stale;  ///< The keys of the rows whose recordings have changed.
  bool has_new_rows = false;
};

}  // namespace pinna::corpus
