#pragma once

#include <cstddef>

#include "kernels/activation.hpp"
#include "kernels/cpu.hpp"

namespace pinna::kernels {

/// One axis of a convolution, which is padded with (taps - 1) / 2 zeros at both ends.
struct Axis {
  std::size_t inputs = 1;
  std::size_t taps = 1;
  std::size_t stride = 1;

  [[nodiscard]] std::size_t padding() const { return (taps - 1) / 2; }
  [[nodiscard]] std::size_t outputs() const {
    return ((inputs + (2 * padding()) - taps) / stride) + 1;
  }
};

/// A depthwise convolution. Both the input and the output are [row][column][channel].
struct DepthwiseCall {
  const float* input = nullptr;
  std::size_t input_stride = 0;  ///< Floats from one position's channels to the next's.
  Axis rows;
  Axis columns;
  std::size_t channels = 0;
  const float* weights = nullptr;  ///< [row tap][column tap][channel]
  const float* bias = nullptr;
  Activation activation = Activation::none;
  float* output = nullptr;
  bool is_gated = false;  ///< Each position's channels are followed by as many GLU gates.
};

void depthwise(Cpu& cpu, const DepthwiseCall& call);

}  // namespace pinna::kernels
