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
  const std::size_t panel_size = weights.inputs * kPanelColumns;
  // Each tile of rows meets as many columns as fit in the L1 cache, so its output is contiguous.
  constexpr std::size_t kSpanFloats = 6144;
  const std::size_t span = round_up(divide_up(kSpanFloats, weights.inputs), kTileColumns);
  for (std::size_t first = block.column_begin; first < block.column_end; first += span) {
    const std::size_t last = std::min(first + span, block.column_end);
    for_row_tiles<kTileRows>(0, rows, [&](auto height, std::size_t row) HWY_ATTR {
      for (std::size_t column = first; column < last; column += kTileColumns) {
        const float* panels = weights.panels.data() + column_offset(column, panel_size);
        auto sums = Tile<Floats, height>::zeros();
        multiply_floats<height>(input + (row * stride), stride, panels, panel_size, weights.inputs,
                                sums);
        finish_tile<height>(sums, call, block.row_begin + row, column, weights.outputs);
      }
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
