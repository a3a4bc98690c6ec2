// Linear layers on the CPU: packed weights in 8 bits, 4 bits or f32, and their matrix products.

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
/// A packed matrix's columns are padded to a multiple of this, the widest tile of any target.
inline constexpr std::size_t kWidestTile = 64;
/// The zero point of weights that are stored as unsigned bytes.
inline constexpr std::uint8_t kWeightZeroPoint = 85;
/// The maximum L2 norm of a group of quantised weights. chunks-inl.hpp explains why.
inline constexpr int kMaxWeightGroupNorm = 136;

/// A weight matrix with one row per output. Several threads `read` it, a few rows at a time.
struct WeightSource {
  std::size_t outputs = 0;
  std::size_t inputs = 0;
  std::function<void(std::size_t first_row, std::size_t rows, float* out)> read;
};

/// output = activation(norm(input) * weights^T + bias) + residual, each part being optional. An
/// output row depends only on its input row, bit for bit. Input rows may overlap, which turns the
/// product into a convolution.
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

/// Raise this whenever the same weights would pack to different bytes, since those are cached.
inline constexpr int kPackingVersion = 2;

/// Instruction sets with the same layout pack the same bytes. One of them stands for all.
constexpr Isa layout_of(Isa isa) {
  if (isa == Isa::avx512) return Isa::avx2;
  return isa == Isa::avx_vnni || isa == Isa::amx ? Isa::avx512_vnni : isa;
}

/// Weights in 8 or 4 bits, in one layout. docs/architecture.md describes the scheme.
struct PackedWeights {
  /// Sets the shape only, and leaves `data` null.
  PackedWeights(const WeightSource& source, Bits width);
  PackedWeights(Cpu& cpu, const WeightSource& source, Bits width = Bits::eight);

  [[nodiscard]] std::size_t columns() const { return round_up(outputs, kWidestTile); }
  [[nodiscard]] std::size_t panel_bytes() const;
  /// The byte offset in `data` of the panel that starts at this column.
  [[nodiscard]] std::size_t panel_offset(std::size_t column) const {
    return (columns() * sizeof(float)) + (column / kPanelColumns * panel_bytes());
  }
  [[nodiscard]] const std::uint8_t* panel(std::size_t column) const {
    return data.get() + panel_offset(column);
  }
  [[nodiscard]] const float* scales() const { return reinterpret_cast<const float*>(data.get()); }
  /// The size of `data`, which is a multiple of 64.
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

/// Fuses two linear layers, so that the wide rows between them stay in the CPU cache. `first` needs
/// no output and `second` no input. The result is bit-identical to two calls of `linear`.
void linear_pair(Cpu& cpu, const PackedWeights& expand, const LinearCall& first,
                 const PackedWeights& contract, const LinearCall& second);
/// Whether `linear_pair` is worthwhile for this many rows.
bool should_fuse_pair(const Cpu& cpu, std::size_t rows);

}  // namespace pinna::kernels
