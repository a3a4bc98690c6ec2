#include "kernels/linear_short.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linear_short.cpp"
#define PINNA_KERNEL_MULTIPLIES_BYTES
#include "kernels/foreach_isa.hpp"

#include "kernels/bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

// Returns the row's scale. `out` has room for whole vectors, and zeros follow the row.
HWY_INLINE float quantise(const float* row, std::size_t width, std::int16_t* out) {
  const float length =
      std::sqrt(sum_over(row, width, [](Floats sum, Floats values, std::size_t) HWY_ATTR {
        return hn::MulAdd(values, values, sum);
      }));
  const Floats factor = splat(factor_to(ShortWeights::kLength, length));
  const hn::Rebind<std::int16_t, FloatTag> shorts;
  for (std::size_t i = 0; i < width; i += kLanes) {
    hn::StoreU(hn::DemoteTo(shorts, nearest_int(hn::Mul(load(row + i, width - i), factor))), shorts,
               out + i);
  }
  return length / ShortWeights::kLength;
}

struct Rows {
  const std::int16_t* values;
  std::size_t stride;
  const float* scales;
};

template <std::size_t Height>
HWY_INLINE void multiply_tile(const ShortWeights& weights, const LinearCall& call, const Rows& rows,
                              std::size_t row, std::size_t column) {
  const std::size_t panel_size = weights.pairs * kPanelColumns;
  const std::int16_t* panels = weights.panels.data() + (2 * column_offset(column, panel_size));
  const std::int16_t* input = rows.values + (row * rows.stride);
  auto sums = Tile<Ints, Height>::zeros();
  for (std::size_t pair = 0; pair < weights.pairs; ++pair, panels += 2 * kPanelColumns) {
    Registers<Shorts, kTileVectors> columns;
    PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
      columns[v] = hn::Load(ShortTag(), panels + (2 * column_offset(v * kLanes, panel_size)));
    }
    PINNA_UNROLL for (std::size_t r = 0; r < Height; ++r) {
      const Shorts both = splat_quad(input + (r * rows.stride) + (2 * pair));
      PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
        sums[r][v] = add_pairs(sums[r][v], both, columns[v]);
      }
    }
  }
  Tile<Floats, Height> products;
  PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
    const Floats scales = hn::LoadU(kF, weights.scales.data() + column + (v * kLanes));
    PINNA_UNROLL for (std::size_t r = 0; r < Height; ++r) {
      products[r][v] =
          hn::Mul(hn::Mul(hn::ConvertTo(kF, sums[r][v]), scales), splat(rows.scales[row + r]));
    }
  }
  finish_tile<Height>(products, call, row, column, weights.outputs);
}

void multiply_shorts(Cpu& cpu, const ShortWeights& weights, const LinearCall& call) {
  const std::size_t stride = round_up(weights.inputs, kLanes);
  float* scales = cpu.scratch(0, call.rows * (1 + (stride / 2)));
  auto* values = reinterpret_cast<std::int16_t*>(scales + call.rows);
  for (std::size_t row = 0; row < call.rows; ++row) {
    scales[row] =
        quantise(call.input + (row * call.input_stride), weights.inputs, values + (row * stride));
  }
  for (std::size_t column = 0; column < weights.outputs; column += kTileColumns) {
    for_row_tiles<kTileRows>(0, call.rows, [&](auto height, std::size_t row) HWY_ATTR {
      multiply_tile<height>(weights, call, {values, stride, scales}, row, column);
    });
  }
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

ShortWeights::ShortWeights(const WeightSource& source)
    : outputs(source.outputs),
      inputs(source.inputs),
      pairs(divide_up(inputs, 2)),
      panels(round_up(outputs, kWidestTile) * pairs * 2),
      scales(round_up(outputs, kWidestTile)) {
  std::fill_n(panels.data(), panels.size(), 0);
  std::vector<float> row(inputs);
  for (std::size_t output = 0; output < outputs; ++output) {
    source.read(output, 1, row.data());
    const double length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    if (length == 0) continue;
    scales[output] = static_cast<float>(length / kLength);
    std::int16_t* column =
        panels.data() +
        (2 * ((output / kPanelColumns * pairs * kPanelColumns) + (output % kPanelColumns)));
    for (std::size_t k = 0; k < inputs; ++k) {
      column[(k / 2 * 2 * kPanelColumns) + (k % 2)] =
          static_cast<std::int16_t>(std::lround(row[k] / scales[output]));
    }
  }
}

void linear(Cpu& cpu, const ShortWeights& weights, const LinearCall& call) {
  PINNA_DISPATCH(cpu.isa(), multiply_shorts)(cpu, weights, call);
}

}  // namespace pinna::kernels
#endif
