#pragma once

#include <atomic>
#include <thread>

#include "corpus/slices.hpp"

namespace pinna::corpus {

/// Counts a shard's rows on a thread of its own, so that the first result need not wait for that.
class Survey {
 public:
  struct Totals {
    std::size_t rows = 0;  ///< These two are of the rows with no result yet.
    double weight = 0;
  };

  Survey(const BatchOptions& options, const ResultIndex& results);

  [[nodiscard]] std::optional<Totals> totals() const {
    return is_done_ ? std::optional(totals_) : std::nullopt;
  }

 private:
  Totals totals_;
  std::atomic<bool> is_done_{false};
  std::jthread thread_;
};

}  // namespace pinna::corpus
