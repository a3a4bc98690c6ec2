#include "runner/rescoring.hpp"

#include <algorithm>

namespace pinna::runner {

Rescoring::Finished Rescoring::step(Finished decoded, const search::Rescorer::Score& score,
                                    Pace pace) {
  constexpr std::size_t kLongestWait = 32;  // In steps, so that a short request is not held up.
  Finished ranked;
  finish(ranked);
  for (auto& [window, result] : decoded) {
    const search::LmOptions& lm = window->options.lm;
    if (lm.rescores && !lm.ngrams && !result.hypotheses.empty()) {
      waiting_.push_back({window, lm, std::move(result)});
    } else {
      rescorer_.begin({{lm, result}}, score, false)();
      ranked.emplace_back(window, std::move(result));
    }
  }
  if (waiting_.empty()) return ranked;
  if (pace.may_wait && waiting_.size() < pace.windows && ++steps_waited_ < kLongestWait) {
    return ranked;
  }
  begin(score, pace.lists_apart);
  if (!pace.may_wait) finish(ranked);
  return ranked;
}

void Rescoring::begin(const search::Rescorer::Score& score, bool lists_apart) {
  steps_waited_ = 0;
  scoring_ = std::exchange(waiting_, {});
  std::vector<search::Rescorer::Finished> windows;
  for (Held& held : scoring_) windows.push_back({held.lm, held.result});
  rank_ = rescorer_.begin(std::move(windows), score, lists_apart);
}

void Rescoring::finish(Finished& ranked) {
  if (rank_) std::exchange(rank_, {})();
  for (Held& held : std::exchange(scoring_, {})) {
    if (held.window != nullptr) ranked.emplace_back(held.window, std::move(held.result));
  }
}

void Rescoring::drop(const inference::Window* window) {
  waiting_.remove_if([&](const Held& held) { return held.window == window; });
  for (Held& held : scoring_) {
    if (held.window == window) held.window = nullptr;
  }
}

void Rescoring::clear() {
  rank_ = {};
  scoring_.clear();
  waiting_.clear();
}

}  // namespace pinna::runner
