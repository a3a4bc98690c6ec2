#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/cpu.hpp"

namespace pinna::kernels {

struct Peaks {
  std::vector<std::size_t> places;  ///< The highest first, and of equals the earliest.
  float log_sum_exp = 0;
};

/// Up to `count` of the logits. Minus infinity marks one that is ruled out.
Peaks find_peaks(Isa isa, std::span<const float> logits, std::size_t count);

}  // namespace pinna::kernels
