#include "kernels/relative_attention.hpp"

#include <algorithm>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/relative_attention.cpp"
#include <hwy/foreach_target.h>

#include "kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

// The right side of a product, as [panel][depth][column].
struct Panels {
  float* data;
  std::size_t depth;
  std::size_t columns;

  [[nodiscard]] std::size_t padded() const {
    return round_up(columns, std::max(kTileColumns, kPanelColumns));
  }
  [[nodiscard]] float* end() const { return data + (depth * padded()); }

  void fill(const float* from, std::size_t depth_stride, std::size_t column_stride) const {
    for (std::size_t first = 0; first < padded(); first += kPanelColumns) {
      float* out = data + (first * depth);
      for (std::size_t k = 0; k < depth; ++k) {
        for (std::size_t c = first; c < first + kPanelColumns; ++c) {
          *out++ = c < columns ? from[(k * depth_stride) + (c * column_stride)] : 0;
        }
      }
    }
  }
};

// Writes whole tiles that cover the columns from `begin` to `end`. Both sides have rows of
// `stride`.
template <std::size_t Rows>
HWY_NOINLINE void multiply(const float* left, const Panels& right, std::size_t begin,
                           std::size_t end, float* out, std::size_t stride) {
  const std::size_t panel_size = right.depth * kPanelColumns;
  for (std::size_t column = begin / kTileColumns * kTileColumns; column < end;
       column += kTileColumns) {
    Tile<Floats, Rows> sums{};
    multiply_floats<Rows>(left, stride, right.data + column_offset(column, panel_size), panel_size,
                          right.depth, sums);
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
        hn::Store(sums[r][v], kF, out + (r * stride) + column + (v * kLanes));
      }
    }
  }
}

void attend_head(Cpu& cpu, std::size_t thread, const float* qkv, std::size_t length, Heads heads,
                 const RelativeKeys& relative, float* output) {
  const std::size_t size = heads.size;
  const std::size_t width = heads.width();
  const std::size_t stride = round_up(std::max(2 * length, size), kWidestTile) + kPanelColumns;
  const std::size_t tile = kFloatTileRows * stride;
  float* queries = cpu.scratch(thread, (3 * tile) + (3 * stride * round_up(size, kWidestTile)));
  float* scores = queries + tile;
  float* by_distance = scores + tile;
  const Panels keys{by_distance + tile, size, length};
  const Panels distances{keys.end(), size, (2 * length) - 1};
  const Panels values{distances.end(), length, size};
  keys.fill(qkv + width, 1, 3 * width);
  distances.fill(relative.rows, 1, width);
  values.fill(qkv + (2 * width), 3 * width, 1);

  const float scale = kLog2E / std::sqrt(static_cast<float>(size));
  const std::size_t padded = round_up(length, kLanes);
  for_row_tiles<kFloatTileRows>(0, length, [&](auto height, std::size_t first) HWY_ATTR {
    const auto load_queries = [&](const float* bias) {
      for (std::size_t r = 0; r < height; ++r) {
        std::transform(bias, bias + size, qkv + ((first + r) * 3 * width), queries + (r * stride),
                       std::plus());
      }
    };
    load_queries(relative.content_bias);
    multiply<height>(queries, keys, 0, length, scores, stride);
    load_queries(relative.position_bias);
    multiply<height>(queries, distances, length - first - height, distances.columns - first,
                     by_distance, stride);
    std::array<float, height> totals{};
    for (std::size_t r = 0; r < height; ++r) {
      float* row = scores + (r * stride);
      std::transform(row, row + length, by_distance + (r * stride) + (length - 1 - first - r), row,
                     std::plus());
      std::fill(row + length, row + padded, -1e30F);
      totals[r] = hn::ReduceSum(kF, exponentiate(row, padded, scale, maximum(row, padded) * scale));
    }
    multiply<height>(scores, values, 0, size, queries, stride);
    for (std::size_t r = 0; r < height; ++r) {
      std::transform(queries + (r * stride), queries + (r * stride) + size,
                     output + ((first + r) * width),
                     [share = 1 / totals[r]](float sum) { return sum * share; });
    }
  });
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace pinna::kernels {

void relative_attention(Cpu& cpu, const float* qkv, std::size_t length, Heads heads,
                        const RelativeKeys& relative, float* output) {
  const auto kernel = PINNA_DISPATCH(cpu.isa(), attend_head);
  cpu.parallel(heads.count, [&](std::size_t head, std::size_t thread) {
    const std::size_t at = head * heads.size;
    kernel(cpu, thread, qkv + at, length, heads,
           {relative.rows + at, relative.content_bias + at, relative.position_bias + at},
           output + at);
  });
}

}  // namespace pinna::kernels

#endif
