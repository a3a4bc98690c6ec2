#pragma once

#include <atomic>
#include <thread>

#include "corpus/slices.hpp"

namespace pinna::corpus {

/// Counts a shard's rows on a background thread, so that transcription can start at once.
class RowCounter {
 public:
  struct Totals {
    std::size_t rows = 0;  ///< Both totals cover only the rows with no result yet.
    double weight = 0;
  };

  RowCounter(const BatchOptions& options, const ResultIndex& results);

  [[nodiscard]] std::optional<Totals> totals() const {
    return is_done_ ? std::optional(totals_) : std::nullopt;
  }

 private:
  Totals totals_;
  std::atomic<bool> is_done_{false};
  std::jthread thread_;
};

}  // namespace pinna::corpus
