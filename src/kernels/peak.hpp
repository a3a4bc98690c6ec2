#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/cpu.hpp"

namespace pinna::kernels {

struct Peaks {
  std::vector<std::size_t> places;  ///< Indices, highest logit first. Ties go to the earliest.
  float log_sum_exp = 0;
};

/// Finds the top `count` logits and the log-sum-exp of all. Logits of minus infinity are skipped.
Peaks find_peaks(Isa isa, std::span<const float> logits, std::size_t count);

}  // namespace pinna::kernels
