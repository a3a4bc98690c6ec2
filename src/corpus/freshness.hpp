// Compares a job's finished rows with their recordings as they are now.
#pragma once

#include <unordered_set>

#include "corpus/arrangement.hpp"

namespace pinna::corpus {

/// Where the manifest's relative paths start, in one spelling.
std::string origin_of(const BatchOptions& options);

/// Keys leave out that folder, so that a corpus can move. This throws `invalid_argument` if the
/// first rows show that it is another corpus with the same names.
void check_same_corpus(const BatchOptions& options, const ResultIndex& results,
                       const Heartbeat& heartbeat);

struct Freshness {
  /// Reads only the recordings whose stamps have changed, and stores the new stamps of those whose
  /// content has not. A recording that is gone leaves its result as it is.
  Freshness(const BatchOptions& options, const ResultIndex& results, const StateFolder& state,
            bool has_moved, const Heartbeat& heartbeat);

  std::unordered_set<std::uint64_t> stale;  ///< The keys of the rows whose recordings have changed.
  bool has_new_rows = false;
};

}  // namespace pinna::corpus
