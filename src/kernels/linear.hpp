#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "kernels/buffer.hpp"
#include "kernels/cpu.hpp"
#include "kernels/layer_norm.hpp"

namespace pinna::kernels {

/// Packed matrices are stored in panels of this many output columns, on every instruction set.
inline constexpr std::size_t kPanelColumns = 16;
/// Their width is padded to the widest tile.
inline constexpr std::size_t kWidestTile = 64;

/// A weight matrix, a row for each output, read a few rows at a time and from several threads.
struct WeightSource {
  std::size_t outputs = 0;
  std::size_t inputs = 0;
  std::function<void(std::size_t first_row, std::size_t rows, float* out)> read;
};

/// output = activation(norm(input) * weights^T + bias) + residual, each part being optional.
/// A row's result depends on that row alone, to the last bit. Input rows may overlap, which makes
/// a convolution.
struct LinearCall {
  const float* input = nullptr;
  std::size_t rows = 0;
  std::size_t input_stride = 0;
  float* output = nullptr;
  std::size_t output_stride = 0;
  const Norm* norm = nullptr;
  const float* bias = nullptr;
  Activation activation = Activation::none;
  const float* residual = nullptr;  ///< Laid out like the output.
};

/// Weights in 8 bits. docs/architecture.md describes the scheme.
struct Int8Weights {
  Int8Weights(Cpu& cpu, const WeightSource& source);

  std::size_t outputs;
  std::size_t inputs;
  std::size_t depth;            ///< `inputs`, padded to whole rotation blocks.
  Buffer<std::uint8_t> panels;  ///< [panel][depth / 4][column][4]
  Buffer<float> scales;         ///< One for each output.
};

/// Weights in f32, for the few small products that need the precision.
struct FloatWeights {
  explicit FloatWeights(const WeightSource& source);

  std::size_t outputs;
  std::size_t inputs;
  Buffer<float> panels;  ///< [panel][input][column]
};

void linear(Cpu& cpu, const Int8Weights& weights, const LinearCall& call);
void linear(Cpu& cpu, const FloatWeights& weights, const LinearCall& call);

}  // namespace pinna::kernels
