#include <cstring>
#include <numeric>

#include "kernels/dispatch.hpp"
#include "kernels/linear.hpp"
#include "kernels/partition.hpp"
#include "kernels/rotation.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linear_int8.cpp"
#include <hwy/foreach_target.h>

#include "kernels/quantize-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

constexpr std::size_t kQuadRow = kQuad * kPanelColumns;

template <std::size_t Rows>
HWY_INLINE Tile<Floats, Rows> multiply_tile(const Int8Weights& weights, std::size_t column,
                                            const std::uint8_t* inputs, const float* steps) {
  const std::size_t depth = weights.depth;
  const std::size_t panel_quads = depth / kQuad * kPanelColumns;
  const std::int8_t* quads = weights.panels.data() + (column_offset(column, panel_quads) * kQuad);
  Tile<Ints, Rows> sums{};
  for (std::size_t k = 0; k < depth / 2; k += kQuad, quads += 2 * kQuadRow) {
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      const Unsigned low = splat_quad(inputs + (r * depth) + k);
      const Unsigned high = splat_quad(inputs + (r * depth) + (depth / 2) + k);
      PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
        const std::int8_t* at = quads + (column_offset(v * kLanes, panel_quads) * kQuad);
        sums[r][v] = add_products(sums[r][v], low, hn::Load(ByteTag(), at), high,
                                  hn::Load(ByteTag(), at + kQuadRow));
      }
    }
  }
  Tile<Floats, Rows> products;
  PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
    const Ints offset = hn::Load(kI, weights.offsets.data() + column + (v * kLanes));
    const Floats scale = hn::Load(kF, weights.scales.data() + column + (v * kLanes));
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      products[r][v] =
          hn::Mul(hn::ConvertTo(kF, hn::Sub(sums[r][v], offset)), hn::Mul(scale, splat(steps[r])));
    }
  }
  return products;
}

void multiply_block(Cpu& cpu, std::size_t thread, const Int8Weights& weights,
                    const LinearCall& call, const Block& block) {
  const std::size_t rows = block.row_end - block.row_begin;
  const std::size_t depth = weights.depth;
  float* work = cpu.scratch(thread, depth + (rows * depth / sizeof(float)) + rows);
  auto* inputs = reinterpret_cast<std::uint8_t*>(work + depth);
  float* steps = work + depth + (rows * depth / sizeof(float));
  for (std::size_t r = 0; r < rows; ++r) {
    const float* row = call.input + ((block.row_begin + r) * call.input_stride);
    if (call.norm != nullptr) {
      normalize_row(row, weights.inputs, *call.norm, work);
      row = work;
    }
    steps[r] = quantize_inputs(row, weights.inputs, depth, work, inputs + (r * depth));
  }
  for (std::size_t column = block.column_begin; column < block.column_end; column += kTileColumns) {
    for_row_tiles<kIntTileRows>(0, rows, [&](auto height, std::size_t row) HWY_ATTR {
      finish_tile<height>(
          multiply_tile<height>(weights, column, inputs + (row * depth), steps + row), call,
          block.row_begin + row, column, weights.outputs);
    });
  }
}

void pack_panel(Cpu& cpu, std::size_t thread, const WeightSource& source, std::size_t first,
                Int8Weights& weights) {
  const std::size_t depth = weights.depth;
  float* work = cpu.scratch(thread, (2 * depth) + (kPanelColumns * weights.inputs));
  auto* bytes = reinterpret_cast<std::int8_t*>(work + depth);
  float* rows = work + (2 * depth);
  const std::size_t present =
      std::min(kPanelColumns, weights.outputs - std::min(first, weights.outputs));
  if (present > 0) source.read(first, present, rows);
  std::fill(rows + (present * weights.inputs), rows + (kPanelColumns * weights.inputs), 0.0F);

  for (std::size_t c = 0; c < kPanelColumns; ++c) {
    const float step =
        quantize_weights(rows + (c * weights.inputs), weights.inputs, depth, work, bytes);
    weights.scales.data()[first + c] = step / kRotationBlock;
    weights.offsets.data()[first + c] = 128 * std::reduce(bytes, bytes + depth, std::int32_t{0});
    std::int8_t* quads = weights.panels.data() + (first * depth) + (c * kQuad);
    for (std::size_t k = 0; k < depth / 2; k += kQuad, quads += 2 * kQuadRow) {
      std::memcpy(quads, bytes + k, kQuad);
      std::memcpy(quads + kQuadRow, bytes + (depth / 2) + k, kQuad);
    }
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
      scales(round_up(outputs, kWidestTile)),
      offsets(scales.size()) {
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
