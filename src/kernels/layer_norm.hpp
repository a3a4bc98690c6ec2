#pragma once

#include <cstddef>

#include "kernels/activation.hpp"
#include "kernels/cpu.hpp"

namespace pinna::kernels {

struct Norm {
  const float* scale = nullptr;
  const float* shift = nullptr;  ///< Null for RMSNorm, which does not subtract the mean either.
  float epsilon = 0;
};

/// Normalises contiguous rows, then applies the activation. `output` may be `input`.
void layer_norm(Cpu& cpu, const float* input, std::size_t rows, std::size_t width, const Norm& norm,
                Activation activation, float* output);

}  // namespace pinna::kernels
