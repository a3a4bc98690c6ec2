#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "kernels/buffer.hpp"
#include "kernels/cpu.hpp"
#include "kernels/layer_norm.hpp"

namespace pinna::kernels {

/// Packed matrices are stored in panels of this many output columns, on every instruction set.
inline constexpr std::size_t kPanelColumns = 16;
/// Their width is padded to the widest tile.
inline constexpr std::size_t kWidestTile = 64;
/// Weights are stored plus this, as unsigned bytes.
inline constexpr std::uint8_t kWeightOffset = 85;
/// As a vector, after rounding. chunks-inl.hpp says why.
inline constexpr int kLongestWeightGroup = 136;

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

enum class Bits { four = 4, eight = 8 };

/// It changes whenever the same weights would be packed into other bytes, since those are cached.
inline constexpr int kPackingVersion = 2;

/// Weights in 8 or 4 bits, for one instruction set. docs/architecture.md describes the scheme.
struct PackedWeights {
  /// Without its `data`.
  PackedWeights(const WeightSource& source, Bits width);
  PackedWeights(Cpu& cpu, const WeightSource& source, Bits width = Bits::eight);

  [[nodiscard]] std::size_t columns() const { return round_up(outputs, kWidestTile); }
  [[nodiscard]] std::size_t panel_bytes() const;
  /// Where the panel that starts at this column lies in `data`.
  [[nodiscard]] std::size_t panel_offset(std::size_t column) const {
    return (columns() * sizeof(float)) + (column / kPanelColumns * panel_bytes());
  }
  [[nodiscard]] const std::uint8_t* panel(std::size_t column) const {
    return data.get() + panel_offset(column);
  }
  [[nodiscard]] const float* scales() const { return reinterpret_cast<const float*>(data.get()); }
  /// Of `data`. It is a multiple of 64.
  [[nodiscard]] std::size_t bytes() const { return panel_offset(columns()); }

  std::size_t outputs;
  std::size_t inputs;
  std::size_t depth;  ///< `inputs`, padded to whole rotation blocks.
  Bits bits;
  /// A scale for each column, and then the panels. It starts on a cache line.
  std::shared_ptr<const std::uint8_t> data;
};

/// Weights in f32, for the few small products that need the precision.
struct FloatWeights {
  explicit FloatWeights(const WeightSource& source);

  std::size_t outputs;
  std::size_t inputs;
  Buffer<float> panels;  ///< [panel][input][column]
};

void linear(Cpu& cpu, const PackedWeights& weights, const LinearCall& call);
void linear(Cpu& cpu, const FloatWeights& weights, const LinearCall& call);

/// Two products in one pass, so that the wide rows between them stay in the cache. `first` needs no
/// output and `second` no input. The bits are those of two calls of `linear`.
void linear_pair(Cpu& cpu, const PackedWeights& expand, const LinearCall& first,
                 const PackedWeights& contract, const LinearCall& second);
/// Whether that pays for so many rows.
bool pairs_products(const Cpu& cpu, std::size_t rows);

}  // namespace pinna::kernels
