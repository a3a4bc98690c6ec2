#include "kernels/dispatch.hpp"
#include "kernels/linear.hpp"
#include "kernels/partition.hpp"
#include "kernels/rotation.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linear_packed.cpp"
#include <hwy/foreach_target.h>

#include "kernels/chunks-inl.hpp"
#include "kernels/nibbles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

template <std::size_t Rows>
HWY_INLINE Tile<Floats, Rows> multiply_tile(const std::uint8_t* panels, const float* scales,
                                            std::size_t column, ChunkRows inputs,
                                            const float* steps) {
  const auto sums = multiply_chunks<Rows>(inputs, panels, column % kPanelColumns);
  Tile<Floats, Rows> products;
  PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
    const Floats scale = hn::Load(kF, scales + column + (v * kLanes));
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      products[r][v] = hn::Mul(hn::ConvertTo(kF, sums[r][v]), hn::Mul(scale, splat(steps[r])));
    }
  }
  return products;
}

void multiply_block(Cpu& cpu, std::size_t thread, const PackedWeights& weights,
                    const LinearCall& call, const Block& block) {
  const std::size_t rows = block.row_end - block.row_begin;
  const std::size_t depth = weights.depth;
  constexpr std::size_t kWidened = std::max(kTileColumns, kPanelColumns);
  const std::size_t widened_floats = weights.bits == Bits::four ? kWidened * depth / kQuad : 0;
  float* scratch = cpu.scratch(
      thread, widened_floats + depth + (rows * ((depth / kQuad) + (depth / kChunk) + 1)));
  auto* widened = reinterpret_cast<std::uint8_t*>(scratch);
  float* work = scratch + widened_floats;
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
  const auto* scales = reinterpret_cast<const float*>(weights.data.get());
  for (std::size_t column = block.column_begin; column < block.column_end; column += kTileColumns) {
    const std::uint8_t* panels = weights.data.get() + weights.panel_offset(column);
    if (weights.bits == Bits::four) {
      for (std::size_t c = 0; c < kWidened && column % kWidened == 0; c += kPanelColumns) {
        widen_panel(weights.data.get() + weights.panel_offset(column + c), depth,
                    widened + (c * depth));
      }
      panels = widened;
    }
    for_row_tiles<kChunkTileRows>(0, rows, [&](auto height, std::size_t row) HWY_ATTR {
      finish_tile<height>(
          multiply_tile<height>(panels, scales, column, inputs.from(row), steps + row), call,
          block.row_begin + row, column, weights.outputs);
    });
  }
}

void pack_panel(Cpu& cpu, std::size_t thread, const WeightSource& source, std::size_t first,
                const PackedWeights& weights, std::uint8_t* data) {
  const std::size_t depth = weights.depth;
  const std::size_t panel_floats = kPanelColumns * depth / kQuad;
  float* work = cpu.scratch(thread, (2 * depth) + panel_floats + (kPanelColumns * weights.inputs));
  float* rows = work + (2 * depth) + panel_floats;
  std::uint8_t* place = data + weights.panel_offset(first);
  std::uint8_t* panel =
      weights.bits == Bits::four ? reinterpret_cast<std::uint8_t*>(work + (2 * depth)) : place;
  const std::size_t present =
      std::min(kPanelColumns, weights.outputs - std::min(first, weights.outputs));
  if (present > 0) source.read(first, present, rows);
  std::fill(rows + (present * weights.inputs), rows + (kPanelColumns * weights.inputs), 0.0F);

  for (std::size_t c = 0; c < kPanelColumns; ++c) {
    const float step = pack_column<kRotationBlock>(rows + (c * weights.inputs), weights.inputs,
                                                   depth, work, panel, c);
    reinterpret_cast<float*>(data)[first + c] = step / kRotationBlock;
  }
  if (weights.bits == Bits::four) narrow_panel(panel, depth, kSumsAreNarrow, place);
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

PackedWeights::PackedWeights(const WeightSource& source, Bits width)
    : outputs(source.outputs),
      inputs(source.inputs),
      depth(round_up(inputs, kRotationBlock)),
      bits(width) {}

PackedWeights::PackedWeights(Cpu& cpu, const WeightSource& source, Bits width)
    : PackedWeights(source, width) {
  const auto buffer = std::make_shared<Buffer<std::uint8_t>>(bytes());
  const auto kernel = PINNA_DISPATCH(cpu.isa(), pack_panel);
  cpu.parallel(columns() / kPanelColumns, [&](std::size_t panel, std::size_t thread) {
    kernel(cpu, thread, source, panel * kPanelColumns, *this, buffer->data());
  });
  data = {buffer, buffer->data()};
}

std::size_t PackedWeights::panel_bytes() const {
  return bits == Bits::four ? nibble_panel_bytes(depth) : depth * kPanelColumns;
}

void linear(Cpu& cpu, const PackedWeights& weights, const LinearCall& call) {
  const auto kernel = PINNA_DISPATCH(cpu.isa(), multiply_block);
  for_blocks(
      cpu, call.rows, weights.outputs, weights.depth,
      [&](const Block& block, std::size_t thread) { kernel(cpu, thread, weights, call, block); });
}

}  // namespace pinna::kernels
#endif
