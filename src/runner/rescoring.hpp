#pragma once

#include <functional>
#include <list>
#include <vector>

#include "inference/model.hpp"
#include "search/rescorer.hpp"

namespace pinna::runner {

/// Holds decoded windows until their hypotheses are ranked. A neural language model on an
/// accelerator takes many windows at once, and its scores are read a step later, so that the
/// decoder's work is already queued behind it.
class Rescoring {
 public:
  using Finished = std::vector<std::pair<const inference::Window*, search::WindowResult>>;

  struct Pace {
    bool may_wait = false;    ///< The model is on an accelerator, and the decoder has more to do.
    std::size_t windows = 1;  ///< How many are worth waiting for.
    bool lists_apart = false;
  };

  explicit Rescoring(search::Rescorer::Spelling spelling) : rescorer_(std::move(spelling)) {}

  /// Takes the windows that a step has finished, and returns those that are ranked.
  Finished step(Finished decoded, const search::Rescorer::Score& score, Pace pace);

  void drop(const inference::Window* window);
  void clear();

 private:
  struct Held {
    const inference::Window* window;  // Null if it was dropped while it was being scored.
    search::LmOptions lm;
    search::WindowResult result;
  };

  void begin(const search::Rescorer::Score& score, bool lists_apart);
  void finish(Finished& ranked);

  search::Rescorer rescorer_;
  std::list<Held> waiting_;
  std::size_t steps_waited_ = 0;
  std::list<Held> scoring_;
  std::function<void()> rank_;  // Waits for the scores of `scoring_`.
};

}  // namespace pinna::runner
