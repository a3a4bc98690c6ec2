#pragma once

#include <memory>
#include <set>
#include <vector>

#include "engine/recording.hpp"
#include "safeguards/review.hpp"

namespace pinna::engine {

/// In place of a recording's order: its windows go before all others, and wait for none.
inline constexpr std::uint64_t kUrgent = UINT64_MAX;

/// A window on its way through the loop.
struct Ticket {
  std::shared_ptr<Recording> recording;
  windowing::Excerpt excerpt;
  std::uint64_t order = 0;  ///< Of its recording, among all submissions.
  std::size_t number = 0;   ///< Among its recording's windows. The rest of one keeps its number.
  bool is_deferred = false;
  bool has_rest = false;
  int lone_failures = 0;
  std::set<std::size_t> failed_on = {};             ///< The workers that have given it up.
  std::unique_ptr<safeguards::Review> review = {};  ///< Once its window has been decoded.
  bool seeks_voices = false;                        ///< In place of words.

  /// What the runner is to hear.
  [[nodiscard]] inference::Window& window() { return review ? review->stretch() : excerpt.window; }
  [[nodiscard]] bool awaits_language() const {
    return !review && !recording->gate().lets_pass(number, is_deferred);
  }
};

using Tickets = std::vector<std::unique_ptr<Ticket>>;

}  // namespace pinna::engine
