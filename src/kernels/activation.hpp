#pragma once

namespace pinna::kernels {

enum class Activation {
  none,
  gelu,
  gelu_tanh,  ///< The approximation that GPT-2 was trained with.
  relu,
  silu,
};

}  // namespace pinna::kernels
