#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/cpu.hpp"

namespace pinna::kernels {

struct TopK {
  std::vector<std::size_t> indices;  ///< Indices, highest logit first. Ties go to the earliest.
  float log_sum_exp = 0;
};

/// Finds the top `count` logits and the log-sum-exp of all. Logits of minus infinity are skipped.
TopK top_k(Isa isa, std::span<const float> logits, std::size_t count);

}  // namespace pinna::kernels
