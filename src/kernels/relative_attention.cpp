#include "kernels/relative_attention.hpp"

#include <algorithm>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/relative_attention.cpp"
#define PINNA_KERNEL_MULTIPLIES_BYTES
#include "kernels/foreach_isa.hpp"

#include "kernels/packed_head-inl.hpp"

// All three products are computed like a linear layer, with the queries as rows. The relative
// shift, from distances to key positions, is then only an offset within a row. A query is quantised
// once, with the position bias. What the content bias adds beyond that depends only on the key.

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

constexpr std::size_t kRows = kBandRows;

// The packed right-hand operand of a product.
struct Columns {
  const float* scales;
  const std::uint8_t* panels;
};

// The sizes and scratch layout of one call. Keys and values are quantised after subtracting their
// means. The keys' mean does not affect the softmax, and the values' mean is added back.
struct Layout {
  std::size_t length;
  Heads heads;
  std::size_t depth = round_up(heads.size, kRotationBlock);
  std::size_t keys = round_up(length, kWidestTile);  // Also the depth of the values.

  // A head's part of the shared scratch: the values' mean, both scales, the keys' biases, and both
  // panels.
  [[nodiscard]] std::size_t head_floats() const {
    return (2 * depth) + (2 * keys) + (2 * keys * depth / kQuad);
  }
  [[nodiscard]] float* key_scales(float* head) const { return head + (2 * depth); }
  [[nodiscard]] float* key_biases(float* head) const { return key_scales(head) + keys; }
  [[nodiscard]] float* value_scales(float* head) const { return head + depth; }
  [[nodiscard]] std::uint8_t* key_panels(float* head) const {
    return reinterpret_cast<std::uint8_t*>(key_biases(head) + keys);
  }
  [[nodiscard]] std::uint8_t* value_panels(float* head) const {
    return key_panels(head) + (keys * depth);
  }

  [[nodiscard]] std::size_t stride() const { return std::max(keys, depth) + (2 * kWidestTile); }
  // A `RowTile` holds one scratch row, the initial sums, and the quantised rows.
  [[nodiscard]] std::size_t tile_floats() const {
    static_assert(kRows <= kChunk, "the starts have the room of one row");
    return (2 + divide_up(kRows, kQuad)) * stride();
  }
  [[nodiscard]] std::size_t thread_floats() const {
    return tile_floats() + std::max(keys * (depth + kLanes), 2 * kRows * stride());
  }
};

// In the functions below, the rows, the output and the biases start at the head's own columns.

void pack_keys(const Layout& layout, const float* rows, const RelativeKeys& relative, float* head,
               float* scratch) {
  float* copy = scratch + layout.tile_floats();
  gather({layout.length, layout.keys, layout.heads.size, layout.depth}, rows,
         3 * layout.heads.width(), scratch, copy);
  for (std::size_t t = 0; t < layout.keys; ++t) {
    const float* key = copy + (t * layout.depth);
    Floats bias = hn::Zero(kF);
    for (std::size_t d = 0; d < layout.heads.size; d += kLanes) {
      const std::size_t rest = layout.heads.size - d;
      const Floats beyond =
          hn::Sub(load(relative.content_bias + d, rest), load(relative.position_bias + d, rest));
      bias = hn::MulAdd(hn::Load(kF, key + d), beyond, bias);
    }
    layout.key_biases(head)[t] = t < layout.length ? hn::ReduceSum(kF, bias) : kLowest;
    const float step = pack_column<kRotationBlock>(key, layout.depth, layout.depth, scratch,
                                                   layout.key_panels(head), t);
    layout.key_scales(head)[t] = step / kRotationBlock;
  }
}

void pack_values(const Layout& layout, const float* rows, float* head, float* scratch) {
  float* columns = scratch + layout.tile_floats();
  float* copy = columns + (kLanes * layout.keys);
  gather({layout.length, layout.keys, layout.heads.size, layout.depth}, rows,
         3 * layout.heads.width(), head, copy);
  for (std::size_t d = 0; d < round_up(layout.heads.size, kWidestTile); ++d) {
    for (std::size_t t = 0; d % kLanes == 0 && t < layout.keys; t += kLanes) {
      transpose_square(copy + (t * layout.depth) + d, layout.depth, columns + t, layout.keys);
    }
    const float* column = columns + (d % kLanes * layout.keys);
    const float step = pack_column<kHeadBlock>(column, layout.keys, layout.keys, scratch,
                                               layout.value_panels(head), d);
    layout.value_scales(head)[d] = step / kHeadBlock;
  }
}

// A tile of quantised rows, each product's left-hand operand. A short tile repeats its last row.
class RowTile {
 public:
  RowTile(const Layout& layout, float* scratch)
      : stride_(layout.stride()),
        work_(scratch),
        starts_(reinterpret_cast<std::int32_t*>(scratch + stride_)),
        bytes_(reinterpret_cast<std::int8_t*>(scratch + (2 * stride_))) {}

  // `row(r, work)` returns the row's `width` values, which it may put into `work`.
  template <std::size_t Block, class Row>
  HWY_INLINE void pack(std::size_t width, const Row& row) {
    rows_ = {bytes_, starts_, round_up(width, Block)};
    for (std::size_t r = 0; r < kRows; ++r) {
      steps_[r] = pack_row<Block>(row(r, work_), width, work_, rows_.from(r));
    }
  }

  // Multiplies by columns `begin` to `end`, and writes whole tiles from `out` on.
  HWY_NOINLINE void multiply(Columns right, std::size_t begin, std::size_t end, float* out) const {
    for (std::size_t column = begin; column < end; column += kTileColumns, out += kTileColumns) {
      for_products(
          rows_, 0, kRows, right.panels, column,
          [&](auto height, std::size_t row, const auto& sums) HWY_ATTR {
            const auto products = scaled<height>(sums, steps_.data() + row, right.scales + column);
            PINNA_UNROLL for (std::size_t r = 0; r < decltype(height)::value; ++r) {
              PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
                hn::Store(products[r][v], kF, out + ((row + r) * stride_) + (v * kLanes));
              }
            }
          },
          kNoPrefetch);
    }
  }

 private:
  std::size_t stride_;
  float* work_;
  std::int32_t* starts_;
  std::int8_t* bytes_;
  ChunkRows rows_{};
  std::array<float, kRows> steps_{};
};

void attend_rows(const Layout& layout, const float* queries, std::size_t first, float* head,
                 Columns distances, const RelativeKeys& relative, float* scratch, float* output) {
  const std::size_t length = layout.length;
  const std::size_t size = layout.heads.size;
  const std::size_t stride = layout.stride();
  const std::size_t count = std::min(kRows, length - first);
  const auto query_of = [&](std::size_t r) { return first + std::min(r, count - 1); };
  float* scores = scratch + layout.tile_floats();
  float* by_distance = scores + (kRows * stride);
  RowTile tile(layout, scratch);
  tile.pack<kRotationBlock>(size, [&](std::size_t r, float* work) HWY_ATTR {
    const float* query = queries + (query_of(r) * 3 * layout.heads.width());
    for (std::size_t d = 0; d < size; d += kLanes) {
      hwy::Prefetch(query + (kRows * 3 * layout.heads.width()) + d);
      hn::Store(hn::Add(load(query + d, size - d), load(relative.position_bias + d, size - d)), kF,
                work + d);
    }
    return work;
  });
  tile.multiply({layout.key_scales(head), layout.key_panels(head)}, 0, length, scores);
  const std::size_t nearest = (relative.longest - first - count) / kTileColumns * kTileColumns;
  tile.multiply(distances, nearest, relative.longest - 1 - first + length, by_distance);

  const float scale = kLog2E / std::sqrt(static_cast<float>(size));
  const std::size_t padded = round_up(length, kLanes);
  std::array<float, kRows> totals{};
  tile.pack<kHeadBlock>(length, [&](std::size_t r, float* /*work*/) HWY_ATTR {
    float* row = scores + (r * stride);
    const float* shifted =
        by_distance + (r * stride) + relative.longest - 1 - query_of(r) - nearest;
    Floats peak = splat(kLowest);
    for (std::size_t t = 0; t < length; t += kLanes) {
      const Floats score = hn::Add(hn::Add(hn::Load(kF, row + t), load(shifted + t, length - t)),
                                   hn::Load(kF, layout.key_biases(head) + t));
      hn::Store(score, kF, row + t);
      peak = hn::Max(peak, score);
    }
    totals[r] =
        hn::ReduceSum(kF, exponentiate(row, padded, scale, hn::ReduceMax(kF, peak) * scale));
    return row;
  });
  tile.multiply({layout.value_scales(head), layout.value_panels(head)}, 0, size, scores);
  for (std::size_t r = 0; r < count; ++r) {
    float* out = output + ((first + r) * layout.heads.width());
    for (std::size_t d = 0; d < size; d += kLanes) {
      const Floats sums = hn::Load(kF, scores + (r * stride) + d);
      store(hn::MulAdd(sums, splat(1 / totals[r]), hn::Load(kF, head + d)), out + d, size - d);
    }
  }
}

void attend_relative(Cpu& cpu, const float* qkv, std::size_t length, Heads heads,
                     const RelativeKeys& relative, float* output) {
  const Layout layout{length, heads};
  float* packed = cpu.shared_scratch(heads.count * layout.head_floats());
  const auto keys_of = [&](std::size_t h) {
    return RelativeKeys{relative.distances, relative.longest,
                        relative.content_bias + (h * heads.size),
                        relative.position_bias + (h * heads.size)};
  };
  cpu.parallel(2 * heads.count, [&](std::size_t task, std::size_t thread) {
    const std::size_t h = task % heads.count;
    const float* keys = qkv + heads.width() + (h * heads.size);
    float* head = packed + (h * layout.head_floats());
    float* scratch = cpu.scratch(thread, layout.thread_floats());
    task < heads.count ? pack_values(layout, keys + heads.width(), head, scratch)
                       : pack_keys(layout, keys, keys_of(h), head, scratch);
  });

  const PackedWeights& distances = *relative.distances;
  const std::size_t tiles = divide_up(length, kRows);
  cpu.parallel_ranges(
      heads.count * tiles, tiles, [&](std::size_t begin, std::size_t end, std::size_t thread) {
        [[maybe_unused]] const MatrixScope scope;
        for (std::size_t tile = begin; tile < end; ++tile) {
          const std::size_t h = tile / tiles;
          const std::size_t at = h * heads.size;
          const std::size_t column = h * RelativeKeys::per_head(relative.longest);
          attend_rows(layout, qkv + at, tile % tiles * kRows, packed + (h * layout.head_floats()),
                      {distances.scales() + column, distances.panel(column)}, keys_of(h),
                      cpu.scratch(thread, layout.thread_floats()), output + at);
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
  const auto timer = cpu.tally().time(Tally::attention, 6 * length * length * heads.width());
  PINNA_DISPATCH(cpu.isa(), attend_relative)(cpu, qkv, length, heads, relative, output);
}

}  // namespace pinna::kernels

#endif
