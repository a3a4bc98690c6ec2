#include <vector>

#include "kernels/dispatch.hpp"
#include "kernels/linear.hpp"
#include "kernels/partition.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linear_float.cpp"
#include "kernels/foreach_isa.hpp"

#include "kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

// Covers the columns from `column` to `end` with `Tiles` tiles at a time, and the rest with single
// ones. A tile of one or two rows has too few sums to keep the multipliers busy.
template <std::size_t Height, std::size_t Tiles = (Height <= 2 ? 8 / kTileVectors / Height : 1)>
HWY_INLINE void multiply_strip(const FloatWeights& weights, const LinearCall& call,
                               const float* input, std::size_t stride, std::size_t row,
                               std::size_t column, std::size_t end) {
  const std::size_t panel_size = weights.inputs * kPanelColumns;
  for (; column + ((Tiles - 1) * kTileColumns) < end; column += Tiles * kTileColumns) {
    Registers<Tile<Floats, Height>, Tiles> sums;
    PINNA_UNROLL for (std::size_t i = 0; i < Tiles; ++i) sums[i] = Tile<Floats, Height>::zeros();
    for (std::size_t k = 0; k < weights.inputs; ++k) {
      PINNA_UNROLL for (std::size_t i = 0; i < Tiles; ++i) {
        const float* panels =
            weights.panels.data() + column_offset(column + (i * kTileColumns), panel_size);
        multiply_floats<Height>(input + k, stride, panels + (k * kPanelColumns), panel_size, 1,
                                sums[i]);
      }
    }
    PINNA_UNROLL for (std::size_t i = 0; i < Tiles; ++i) {
      finish_tile<Height>(sums[i], call, row, column + (i * kTileColumns), weights.outputs);
    }
  }
  if constexpr (Tiles > 1)
    multiply_strip<Height, 1>(weights, call, input, stride, row, column, end);
}

void multiply_block(const FloatWeights& weights, const LinearCall& call, const Block& block,
                    float* scratch) {
  const std::size_t rows = block.row_end - block.row_begin;
  const float* input = call.input + (block.row_begin * call.input_stride);
  std::size_t stride = call.input_stride;
  if (call.norm != nullptr) {
    for (std::size_t r = 0; r < rows; ++r) {
      normalize_row(input + (r * stride), weights.inputs, *call.norm,
                    scratch + (r * weights.inputs));
    }
    input = scratch;
    stride = weights.inputs;
  }
  // Each tile of rows meets as many columns as fit in the L1 cache, so its output is contiguous.
  constexpr std::size_t kSpanFloats = 6144;
  const std::size_t span =
      rows <= 2 ? weights.outputs : round_up(divide_up(kSpanFloats, weights.inputs), kTileColumns);
  for (std::size_t first = block.column_begin; first < block.column_end; first += span) {
    const std::size_t last = std::min(first + span, block.column_end);
    for_row_tiles<kTileRows>(0, rows, [&](auto height, std::size_t row) HWY_ATTR {
      multiply_strip<height>(weights, call, input + (row * stride), stride, block.row_begin + row,
                             first, last);
    });
  }
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

FloatWeights::FloatWeights(const WeightSource& source)
    : outputs(source.outputs),
      inputs(source.inputs),
      panels(round_up(outputs, kWidestTile) * inputs) {
  std::fill_n(panels.data(), panels.size(), 0.0F);
  std::vector<float> row(inputs);
  for (std::size_t output = 0; output < outputs; ++output) {
    source.read(output, 1, row.data());
    float* column = panels.data() + (output / kPanelColumns * inputs * kPanelColumns) +
                    (output % kPanelColumns);
    for (std::size_t k = 0; k < inputs; ++k) column[k * kPanelColumns] = row[k];
  }
}

void linear(Cpu& cpu, const FloatWeights& weights, const LinearCall& call) {
  const auto kernel = PINNA_DISPATCH(cpu.isa(), multiply_block);
  const auto timer =
      cpu.tally().time(Tally::float_product, 2 * call.rows * weights.inputs * weights.outputs);
  const auto multiply = [&](const Block& block, std::size_t thread) {
    const std::size_t normed_rows = call.norm != nullptr ? block.row_end - block.row_begin : 0;
    kernel(weights, call, block, cpu.scratch(thread, normed_rows * weights.inputs));
  };
  if (divides_by_rows(kVectorGrain, call.rows, cpu.threads())) {
    for_row_blocks(cpu, kVectorGrain, call.rows, weights.outputs, weights.inputs * sizeof(float),
                   multiply);
  } else {
    for_column_strips(cpu, kVectorGrain, call.rows, weights.outputs, multiply);
  }
}

}  // namespace pinna::kernels
#endif
