// Quantises one head's queries, keys and values to 8 bits, for self-attention.
#if defined(PINNA_KERNELS_PACKED_HEAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_PACKED_HEAD_INL
#undef PINNA_KERNELS_PACKED_HEAD_INL
#else
#define PINNA_KERNELS_PACKED_HEAD_INL
#endif

#include <hwy/cache_control.h>

#include "kernels/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

inline constexpr std::size_t kHeadBlock = 64;  // The block size for a head's rotation and padding.
inline constexpr std::size_t kKeyStep = 2 * kQuad;  // The keys that one `add_products` sums over.
inline constexpr float kLowest = -1e30F;

/// Queries, keys and values are quantised after subtracting their means, which often dwarf the
/// rest. The keys' mean does not affect the softmax, and the other two are added back exactly.
struct PackedHead {
  PackedHead(std::size_t positions, std::size_t head_size, float* memory)
      : length(positions),
        padded(round_up(length, kKeyStep)),
        columns(round_up(length, std::max(kTileColumns, kPanelColumns))),
        size(head_size),
        depth(round_up(size, kHeadBlock)),
        query_mean(memory),
        value_mean(query_mean + depth),
        value_steps(value_mean + depth),
        query_steps(value_steps + depth),
        queries(reinterpret_cast<std::uint8_t*>(query_steps + columns)),
        keys(reinterpret_cast<std::int8_t*>(queries + (columns * depth))),
        values(keys + (padded * depth)),
        key_steps(reinterpret_cast<float*>(values + (columns * depth))),
        key_biases(key_steps + padded),
        key_starts(reinterpret_cast<std::int32_t*>(key_biases + padded)) {}

  static std::size_t floats(std::size_t length, std::size_t size) {
    const std::size_t depth = round_up(size, kHeadBlock);
    return (3 * depth) +
           (round_up(length, kWidestTile) * (3 + (depth / kChunk) + (3 * depth / kQuad)));
  }

  [[nodiscard]] ChunkRows key_rows(std::size_t first) const {
    return ChunkRows{keys, key_starts, depth}.from(first);
  }

  std::size_t length;
  std::size_t padded;   // The padded length of the keys and values.
  std::size_t columns;  // The padded length of the queries.
  std::size_t size;
  std::size_t depth;
  float* query_mean;
  float* value_mean;
  float* value_steps;
  float* query_steps;
  std::uint8_t* queries;  // In panels, like the weights of a product.
  std::int8_t* keys;      // [position][dimension]
  std::int8_t* values;    // [quad of positions][dimension][4], or for AMX [dimension][column]
  float* key_steps;       // Scaled by log2(e), like the biases, for a base-2 softmax.
  float* key_biases;      // Each key's score against the mean query.
  std::int32_t* key_starts;
};

struct HeadExtent {
  std::size_t length;
  std::size_t padded;
  std::size_t size;
  std::size_t depth;
};

// A head's rows are far apart, which defeats the caches and the hardware prefetcher. So they are
// read once into `copy`, [padded][depth], with their mean subtracted and zeros as padding.
HWY_INLINE void gather(HeadExtent head, const float* rows, std::size_t stride, float* mean,
                       float* copy) {
  constexpr std::size_t kRowsAhead = 8;
  std::fill_n(mean, head.depth, 0.0F);
  std::fill(copy + (head.length * head.depth), copy + (head.padded * head.depth), 0.0F);
  const Floats share = splat(1 / static_cast<float>(head.length));
  for (std::size_t t = 0; t < head.length; ++t, rows += stride) {
    for (std::size_t d = 0; d < head.depth; d += kLanes) {
      hwy::Prefetch(rows + (kRowsAhead * stride) + d);
      const Floats values = d < head.size ? load(rows + d, head.size - d) : hn::Zero(kF);
      hn::Store(values, kF, copy + (t * head.depth) + d);
      hn::Store(hn::MulAdd(values, share, hn::Load(kF, mean + d)), kF, mean + d);
    }
  }
  for (float* row = copy; row < copy + (head.length * head.depth); row += head.depth) {
    for (std::size_t d = 0; d < head.depth; d += kLanes) {
      hn::Store(hn::Sub(hn::Load(kF, row + d), hn::Load(kF, mean + d)), kF, row + d);
    }
  }
}

// Spare columns of the last tile repeat the last query.
HWY_INLINE void pack_queries(const PackedHead& head, const float* rows, float* work) {
  for (std::size_t t = 0; t < head.columns; ++t) {
    const float* row = rows + (std::min(t, head.length - 1) * head.depth);
    head.query_steps[t] =
        pack_column<kHeadBlock>(row, head.depth, head.depth, work, head.queries, t);
  }
}

HWY_INLINE void pack_keys(const PackedHead& head, float* rows) {
  const float scale = kLog2E / std::sqrt(static_cast<float>(head.size));
  for (std::size_t t = 0; t < head.padded; ++t) {
    float* work = rows + (t * head.depth);
    Floats bias = hn::Zero(kF);
    for (std::size_t d = 0; d < head.depth; d += kLanes) {
      bias = hn::MulAdd(hn::Load(kF, work + d), hn::Load(kF, head.query_mean + d), bias);
    }
    head.key_steps[t] =
        pack_row<kHeadBlock>(work, head.depth, work, head.key_rows(t)) * scale / kHeadBlock;
    head.key_biases[t] = t < head.length ? hn::ReduceSum(kF, bias) * scale : kLowest;
  }
}

HWY_INLINE void pack_values(const PackedHead& head, const float* rows) {
  auto* quads = reinterpret_cast<std::int32_t*>(head.values);
  const std::size_t row_quads = head.columns / kQuad;
  if constexpr (kHasAmx) std::fill_n(quads, head.depth * row_quads, 0);
  for (std::size_t d = 0; d < head.size; d += kLanes) {
    const auto value = [&](std::size_t t)
                           HWY_ATTR { return hn::Load(kF, rows + (t * head.depth) + d); };
    Floats largest = splat(1e-30F);
    for (std::size_t t = 0; t < head.padded; t += kKeyStep) {
      for (const std::size_t low : {t, t + 2}) {
        largest = hn::Max(largest, one_sided_sum(value(low), value(low + 1), value(low + kQuad),
                                                 value(low + kQuad + 1)));
      }
    }
    hn::Store(hn::Div(largest, splat(kWeightLimit)), kF, head.value_steps + d);
    const Floats factor = hn::Div(splat(kWeightLimit), largest);
    for (std::size_t t = 0; t < head.padded; t += kQuad) {
      const Ints bytes = interleave_bytes([&](std::size_t i) HWY_ATTR {
        return hn::And(nearest_int(hn::Mul(value(t + i), factor)), hn::Set(kI, 0xFF));
      });
      if constexpr (kHasAmx) {
        const Ints places = hn::Mul(hn::Iota(kI, 0), hn::Set(kI, static_cast<int>(row_quads)));
        hn::ScatterIndex(bytes, kI, quads + (d * row_quads) + (t / kQuad), places);
      } else {
        hn::Store(bytes, kI, quads + (t / kQuad * head.depth) + d);
      }
    }
  }
}

inline std::size_t packing_floats(const PackedHead& head) {
  return (head.padded + 2) * head.depth;
}

// In both functions below, `qkv` points at the head's first query, and `scratch` holds
// `packing_floats` floats.

HWY_INLINE void pack_queries_and_keys(const PackedHead& head, const float* qkv, std::size_t width,
                                      float* scratch) {
  const HeadExtent extent{head.length, head.padded, head.size, head.depth};
  float* rows = scratch + (2 * head.depth);
  gather(extent, qkv, 3 * width, head.query_mean, rows);
  pack_queries(head, rows, scratch);
  gather(extent, qkv + width, 3 * width, scratch, rows);
  pack_keys(head, rows);
}

HWY_INLINE void gather_and_pack_values(const PackedHead& head, const float* qkv, std::size_t width,
                                       float* scratch) {
  gather({head.length, head.padded, head.size, head.depth}, qkv + (2 * width), 3 * width,
         head.value_mean, scratch);
  pack_values(head, scratch);
}

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
