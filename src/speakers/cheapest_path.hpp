#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace pinna::speakers {

/// The Viterbi path, with one state per step. `cost(step, state)` is the cost of being in a state,
/// and `change_cost(step)` the cost of switching state at that step. There are 1 to 256 states.
template <class Cost, class ChangeCost>
std::vector<std::size_t> cheapest_path(std::size_t steps, std::size_t states, const Cost& cost,
                                       const ChangeCost& change_cost) {
  std::vector<double> totals(states);
  std::vector<std::uint8_t> before(steps * states);
  const auto best = [&] {
    return static_cast<std::size_t>(std::ranges::min_element(totals) - totals.begin());
  };
  for (std::size_t step = 0; step < steps; ++step) {
    const std::size_t leader = best();
    const double changed = totals[leader] + (step > 0 ? change_cost(step) : 0);
    for (std::size_t state = 0; state < states; ++state) {
      before[(step * states) + state] = totals[state] <= changed ? state : leader;
      totals[state] = std::min(totals[state], changed) + cost(step, state);
    }
  }
  std::vector<std::size_t> path(steps);
  for (std::size_t step = steps, state = best(); step-- > 0;
       state = before[(step * states) + state])
    path[step] = state;
  return path;
}

}  // namespace pinna::speakers
