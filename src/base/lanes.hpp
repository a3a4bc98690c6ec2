#pragma once

#include <array>
#include <cstddef>
#include <numeric>

namespace pinna {

/// The sum of `term(i)` for each `i` below `count`. A compiler may not reorder a sum of floats, so
/// it vectorises only one that is written in independent lanes.
template <class Term>
auto sum_in_lanes(std::size_t count, const Term& term) {
  constexpr std::size_t kLanes = 16;
  std::array<decltype(term(0)), kLanes> sums{};
  std::size_t first = 0;
  for (; first + kLanes <= count; first += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) sums[lane] += term(first + lane);
  }
  for (; first < count; ++first) sums[0] += term(first);
  return std::reduce(sums.begin(), sums.end());
}

}  // namespace pinna
