// Linear layers in 16-bit integers, for small products that 8 bits would spoil.

#pragma once

#include <vector>

#include "kernels/linear.hpp"

namespace pinna::kernels {

/// Each row of weights, and each row of input, is scaled to a length of just under 2^15. No sum can
/// then overflow 32 bits.
struct ShortWeights {
  static constexpr float kLength = 32700;

  explicit ShortWeights(const WeightSource& source);

  std::size_t outputs;
  std::size_t inputs;
  std::size_t pairs;            ///< Of inputs, of which the last may be padded.
  Buffer<std::int16_t> panels;  ///< [panel][pair][column][2]
  std::vector<float> scales;
};

/// Runs on the calling thread, and takes no norm.
void linear(Cpu& cpu, const ShortWeights& weights, const LinearCall& call);

/// x86 multiplies 16-bit integers up to twice as fast as floats. ARM gains nothing by them.
#if defined(__x86_64__)
using FastWeights = ShortWeights;
#else
using FastWeights = FloatWeights;
#endif

}  // namespace pinna::kernels
