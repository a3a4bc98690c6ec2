#include "kernels/dispatch.hpp"
#include "kernels/linear.hpp"
#include "kernels/partition.hpp"
#include "kernels/rotation.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linear_int8.cpp"
#include <hwy/foreach_target.h>

#include "kernels/chunks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

template <std::size_t Rows>
HWY_INLINE Tile<Floats, Rows> multiply_tile(const Int8Weights& weights, std::size_t column,
                                            ChunkRows inputs, const float* steps) {
  const auto sums = multiply_chunks<Rows>(inputs, weights.panels.data(), column);
  Tile<Floats, Rows> products;
  PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
    const Floats scale = hn::Load(kF, weights.scales.data() + column + (v * kLanes));
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      products[r][v] = hn::Mul(hn::ConvertTo(kF, sums[r][v]), hn::Mul(scale, splat(steps[r])));
    }
  }
  return products;
}

void multiply_block(Cpu& cpu, std::size_t thread, const Int8Weights& weights,
                    const LinearCall& call, const Block& block) {
  const std::size_t rows = block.row_end - block.row_begin;
  const std::size_t depth = weights.depth;
  float* work = cpu.scratch(thread, depth + (rows * ((depth / kQuad) + (depth / kChunk) + 1)));
  float* starts = work + depth + (rows * depth / kQuad);
  float* steps = starts + (rows * depth / kChunk);
  const ChunkRows inputs{reinterpret_cast<std::int8_t*>(work + depth),
                         reinterpret_cast<std::int32_t*>(starts), depth};
  for (std::size_t r = 0; r < rows; ++r) {
    const float* row = call.input + ((block.row_begin + r) * call.input_stride);
    if (call.norm != nullptr) {
      normalize_row(row, weights.inputs, *call.norm, work);
      row = work;
    }
    steps[r] = pack_row<kRotationBlock>(row, weights.inputs, work, inputs.from(r));
  }
  for (std::size_t column = block.column_begin; column < block.column_end; column += kTileColumns) {
    for_row_tiles<kChunkTileRows>(0, rows, [&](auto height, std::size_t row) HWY_ATTR {
      finish_tile<height>(multiply_tile<height>(weights, column, inputs.from(row), steps + row),
                          call, block.row_begin + row, column, weights.outputs);
    });
  }
}

void pack_panel(Cpu& cpu, std::size_t thread, const WeightSource& source, std::size_t first,
                Int8Weights& weights) {
  const std::size_t depth = weights.depth;
  float* work = cpu.scratch(thread, (2 * depth) + (kPanelColumns * weights.inputs));
  float* rows = work + (2 * depth);
  const std::size_t present =
      std::min(kPanelColumns, weights.outputs - std::min(first, weights.outputs));
  if (present > 0) source.read(first, present, rows);
  std::fill(rows + (present * weights.inputs), rows + (kPanelColumns * weights.inputs), 0.0F);

  for (std::size_t c = 0; c < kPanelColumns; ++c) {
    const float step = pack_column<kRotationBlock>(rows + (c * weights.inputs), weights.inputs,
                                                   depth, work, weights.panels.data(), first + c);
    weights.scales.data()[first + c] = step / kRotationBlock;
  }
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

Int8Weights::Int8Weights(Cpu& cpu, const WeightSource& source)
    : outputs(source.outputs),
      inputs(source.inputs),
      depth(round_up(inputs, kRotationBlock)),
      panels(round_up(outputs, kWidestTile) * depth),
      scales(round_up(outputs, kWidestTile)) {
  const auto kernel = PINNA_DISPATCH(cpu.isa(), pack_panel);
  cpu.parallel(scales.size() / kPanelColumns, [&](std::size_t panel, std::size_t thread) {
    kernel(cpu, thread, source, panel * kPanelColumns, *this);
  });
}

void linear(Cpu& cpu, const Int8Weights& weights, const LinearCall& call) {
  const auto kernel = PINNA_DISPATCH(cpu.isa(), multiply_block);
  for_blocks(
      cpu, call.rows, weights.outputs, weights.depth,
      [&](const Block& block, std::size_t thread) { kernel(cpu, thread, weights, call, block); });
}

}  // namespace pinna::kernels
#endif
