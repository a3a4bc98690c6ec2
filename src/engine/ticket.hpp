#pragma once

#include <memory>
#include <set>
#include <vector>

#include "engine/recording.hpp"
#include "safeguards/review.hpp"

namespace pinna::engine {

/// A window that waits for the model or is being processed, and the recording that it belongs to.
struct Ticket {
  enum class Task { transcription, diarization };

  std::shared_ptr<Recording> recording;
  windowing::Excerpt excerpt;
  Task task = Task::transcription;
  std::uint64_t order = 0;  ///< The recording's position among all submissions.
  /// The window's position among the recording's windows to transcribe. If the search stops short,
  /// the rest of the window keeps the number.
  std::size_t number = 0;
  bool is_deferred = false;  ///< It waits for the previous window, to take that one's language.
  bool has_remainder =
      false;              ///< The search stopped short, and another ticket holds the remainder.
  int lone_failures = 0;  ///< Failed batches in which it was the only window.
  std::set<std::size_t> failed_on = {};             ///< The workers that have given it up.
  std::unique_ptr<safeguards::Review> review = {};  ///< Set once the window has been decoded.

  /// The audio to run next: the whole window, or the stretch that its review retries.
  [[nodiscard]] inference::Window& window() { return review ? review->stretch() : excerpt.window; }
  [[nodiscard]] bool awaits_language() const {
    return task == Task::transcription && !review &&
           !recording->gate().lets_pass(number, is_deferred);
  }
};

using Tickets = std::vector<std::unique_ptr<Ticket>>;

}  // namespace pinna::engine
