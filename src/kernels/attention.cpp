#include "kernels/attention.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/attention.cpp"
#define PINNA_KERNEL_MULTIPLIES_BYTES
#include "kernels/foreach_isa.hpp"

#include "kernels/packed_head-inl.hpp"

// Both matrix products run in 8 bits, with one query per SIMD lane, so that the softmax needs no
// reduction across lanes.

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

// Attention weights are quantised relative to the maximum in each block of this many keys, so that
// a long, low tail is not rounded away because of a peak elsewhere.
constexpr std::size_t kKeyBlock = 128;
constexpr std::size_t kQueriesPerTask = 64;
// A block is skipped if its largest weight is this many powers of two below the running maximum.
constexpr float kNegligible = 17;

using Lanes = Registers<Floats, kTileVectors>;  // One value per query of a tile.

// Multiplies the values of these keys by the attention `weights`, which are [quad of keys][query],
// and calls `take(height, dimension, sums)` for each tile of the result.
#ifdef PINNA_TARGET_HAS_AMX
template <class Take>
HWY_INLINE void for_weighted_values(const PackedHead& head, std::size_t first_key, std::size_t keys,
                                    const std::int32_t* weights, const Take& take) {
  for (std::size_t band = 0; band < head.size; band += kSlabRows) {
    const std::size_t count = std::min(kSlabRows, head.size - band);
    // The weights past the last key are stale, but their values are zeros.
    const Slab slab({head.values + (band * head.columns) + first_key, head.columns,
                     reinterpret_cast<const std::uint8_t*>(weights), kTileColumns * kQuad,
                     kPanelColumns * kQuad, round_up(keys, kMatrixDepth)},
                    count);
    for_row_tiles<kSlabTileRows>(0, count, [&](auto height, std::size_t row) HWY_ATTR {
      take(height, band + row, slab.tile<height>(row));
    });
  }
}
#else
// Rows of signed bytes. Each step reads one quad, and a second one `half` bytes further on.
struct SignedRows {
  const std::int8_t* bytes;
  std::size_t row_stride;
  std::size_t half;
  std::size_t step_stride;
};

// `columns` is [step][low or high][query], each a quad of unsigned bytes.
template <std::size_t Rows>
HWY_INLINE void multiply_bytes(SignedRows rows, const std::int32_t* columns, std::size_t steps,
                               Tile<Ints, Rows>& sums) {
  const auto quads = [&](std::size_t at) HWY_ATTR {
    return hn::BitCast(UnsignedByteTag(), hn::Load(kI, columns + at));
  };
  // Signed dot products see the columns minus 128. Subtracting a zero column's sum undoes that.
  const Unsigned zero = hn::Set(UnsignedByteTag(), 128);
  auto of_zero = Registers<Ints, Rows>::zeros();
  for (; steps > 0; --steps, rows.bytes += rows.step_stride, columns += 2 * kTileColumns) {
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      const Signed low = splat_quad(rows.bytes + (r * rows.row_stride));
      const Signed high = splat_quad(rows.bytes + (r * rows.row_stride) + rows.half);
      PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
        sums[r][v] = add_products(sums[r][v], quads(v * kLanes), low,
                                  quads(kTileColumns + (v * kLanes)), high);
      }
      if constexpr (kProductsAreSigned)
        of_zero[r] = add_products(of_zero[r], zero, low, zero, high);
    }
  }
  PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
    PINNA_UNROLL for (Ints& sum : sums[r]) sum = hn::Sub(sum, of_zero[r]);
  }
}

template <class Take>
HWY_INLINE void for_weighted_values(const PackedHead& head, std::size_t first_key, std::size_t keys,
                                    const std::int32_t* weights, const Take& take) {
  const std::size_t depth = head.depth;
  const std::int8_t* values = head.values + (first_key * depth);
  for_row_tiles<kIntTileRows>(0, head.size, [&](auto height, std::size_t d) HWY_ATTR {
    auto sums = Tile<Ints, height>::zeros();
    multiply_bytes<height>({values + (d * kQuad), kQuad, kQuad * depth, kKeyStep * depth}, weights,
                           keys / kKeyStep, sums);
    take(height, d, sums);
  });
}
#endif

// Online softmax for one tile of queries, a block of keys at a time. Each query is a column.
class QueryTile {
 public:
  static std::size_t floats(std::size_t depth) {
    return (kKeyBlock + (kKeyBlock / kQuad) + depth) * kTileColumns;
  }

  QueryTile(const PackedHead& head, std::size_t first_query, float* scratch)
      : head_(head),
        steps_(head.query_steps + first_query),
        first_query_(first_query),
        weights_(reinterpret_cast<std::int32_t*>(scratch)),
        scores_(scratch + (kKeyBlock / kQuad * kTileColumns)),
        weighted_(scores_ + (kKeyBlock * kTileColumns)) {
    highest_.fill(splat(kLowest));
    total_.fill(hn::Zero(kF));
    std::fill_n(weighted_, head.size * kTileColumns, 0.0F);
  }

  void attend(std::size_t first_key, std::size_t keys) {
    const Lanes peak = score(first_key, keys);
    Floats closest = splat(kLowest);
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      closest = hn::Max(closest, hn::Sub(peak[v], highest_[v]));
    }
    if (hn::AllTrue(kF, hn::Lt(closest, splat(-kNegligible)))) return;

    Lanes shrink;
    Lanes share;
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      const Floats highest = hn::Max(highest_[v], peak[v]);
      shrink[v] = exp2(hn::Sub(highest_[v], highest));
      share[v] = exp2(hn::Sub(peak[v], highest));
      total_[v] =
          hn::MulAdd(total_[v], shrink[v], hn::Mul(weigh(v * kLanes, keys, peak[v]), share[v]));
      highest_[v] = highest;
    }
    add_values(first_key, keys, shrink, share);
  }

  void write(float* rows, std::size_t stride, std::size_t count) {
    for (std::size_t query = 0; query < count; ++query) {  // The output rows are far apart.
      for (std::size_t d = 0; d < head_.size; d += 64 / sizeof(float)) {
        __builtin_prefetch(rows + (query * stride) + d, 1);
      }
    }
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      const Floats inverse = hn::Div(splat(1), total_[v]);
      for (std::size_t d = 0; d < head_.size; ++d) {
        float* at = weighted_ + (d * kTileColumns) + (v * kLanes);
        hn::Store(hn::MulAdd(hn::Mul(hn::Load(kF, at), inverse), splat(head_.value_steps[d]),
                             splat(head_.value_mean[d])),
                  kF, at);
      }
    }
    for (std::size_t query = 0; query < count; query += kLanes) {
      for (std::size_t d = 0; d < head_.size; d += kLanes) {
        transpose_square(weighted_ + (d * kTileColumns) + query, kTileColumns,
                         rows + (query * stride) + d, stride, count - query, head_.size - d);
      }
    }
  }

 private:
  // Computes a block's scores, and returns each query's maximum.
  HWY_NOINLINE Lanes score(std::size_t first_key, std::size_t keys) const {
    const PackedHead head = head_;
    Lanes peak;
    peak.fill(splat(kLowest));
    for_products(
        head.key_rows(0), first_key, first_key + keys, head.queries, first_query_,
        [&](auto height, std::size_t key, const auto& sums) HWY_ATTR {
          constexpr std::size_t kRows = height;
          float* scores = scores_ + ((key - first_key) * kTileColumns);
          PINNA_UNROLL for (std::size_t r = 0; r < kRows; ++r) {
            PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
              const Floats product =
                  hn::Mul(hn::ConvertTo(kF, sums[r][v]), hn::Load(kF, steps_ + (v * kLanes)));
              const Floats value = hn::MulAdd(product, splat(head.key_steps[key + r]),
                                              splat(head.key_biases[key + r]));
              hn::Store(value, kF, scores + (r * kTileColumns) + (v * kLanes));
              peak[v] = hn::Max(peak[v], value);
            }
          }
        },
        kNoPrefetch);
    return peak;
  }

  // Turns scores into 8-bit weights, with 254 at the peak. Returns their sum before rounding.
  HWY_NOINLINE Floats weigh(std::size_t column, std::size_t keys, Floats peak) const {
    const float* scores = scores_ + column;
    std::int32_t* weights = weights_ + column;
    auto sums = Registers<Floats, kQuad>::zeros();
    for (; keys > 0; keys -= kQuad, scores += kQuad * kTileColumns, weights += kTileColumns) {
      const Ints bytes = interleave_bytes([&](std::size_t i) HWY_ATTR {
        const Floats weight = byte_exp2(hn::Sub(hn::Load(kF, scores + (i * kTileColumns)), peak));
        sums[i] = hn::Add(sums[i], weight);
        return nearest_int(weight);
      });
      const auto offset = hn::BitCast(kI, hn::Set(UnsignedByteTag(), kProductsAreSigned ? 128 : 0));
      hn::Store(hn::Xor(bytes, offset), kI, weights);
    }
    return hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  }

  // 254 * 2^x for x <= 0, with a relative error of 0.2%, which is enough for 8 bits.
  static HWY_INLINE Floats byte_exp2(Floats x) {
    const Floats magic = splat(0x1.8p23F);  // Adding it leaves the nearest integer in the low bits.
    x = hn::Max(x, splat(-40));
    const Floats shifted = hn::Add(x, magic);
    const Floats fraction = hn::Sub(x, hn::Sub(shifted, magic));
    const Floats power =
        polynomial(fraction, 254 * 0.23842894F, 254 * 0.70344801F, 254 * 1.00044314F);
    return hn::BitCast(
        kF, hn::Add(hn::BitCast(kI, power), hn::ShiftLeft<23>(hn::BitCast(kI, shifted))));
  }

  HWY_NOINLINE void add_values(std::size_t first_key, std::size_t keys, const Lanes& shrink,
                               const Lanes& share) const {
    for_weighted_values(head_, first_key, keys, weights_,
                        [&](auto height, std::size_t d, const auto& sums) HWY_ATTR {
                          constexpr std::size_t kRows = height;
                          float* weighted = weighted_ + (d * kTileColumns);
                          PINNA_UNROLL for (std::size_t r = 0; r < kRows; ++r) {
                            PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
                              float* at = weighted + (r * kTileColumns) + (v * kLanes);
                              hn::Store(hn::MulAdd(hn::ConvertTo(kF, sums[r][v]), share[v],
                                                   hn::Mul(hn::Load(kF, at), shrink[v])),
                                        kF, at);
                            }
                          }
                        });
  }

  const PackedHead& head_;
  const float* steps_;
  std::size_t first_query_;
  std::int32_t* weights_;
  float* scores_;
  float* weighted_;  // The softmax's running state: weighted values, maximum and sum.
  Lanes highest_;
  Lanes total_;
};

// Starts with the block of keys at the queries' own positions. It often holds the highest scores,
// which lets more of the other blocks be skipped.
HWY_NOINLINE void attend_tile(const PackedHead& head, std::size_t width, std::size_t first,
                              float* scratch, float* output) {
  const std::size_t count = std::min(kTileColumns, head.length - first);
  [[maybe_unused]] const MatrixScope scope;
  QueryTile tile(head, first, scratch);
  const std::size_t blocks = divide_up(head.padded, kKeyBlock);
  for (std::size_t i = 0; i < blocks; ++i) {
    const std::size_t key = ((first / kKeyBlock) + i) % blocks * kKeyBlock;
    tile.attend(key, std::min(kKeyBlock, head.padded - key));
  }
  tile.write(output + (first * width), width, count);
}

void attend(Cpu& cpu, const float* qkv, std::size_t length, Heads heads, float* output,
            RepeatedKeys repeated) {
  const std::size_t head_floats = PackedHead::floats(length, heads.size);
  float* packed = cpu.shared_scratch(heads.count * head_floats);
  const auto head_at = [&](std::size_t h) {
    return PackedHead(length, heads.size, packed + (h * head_floats));
  };
  const std::size_t scratch_floats =
      std::max(packing_floats(head_at(0)), QueryTile::floats(head_at(0).depth));
  cpu.parallel(2 * heads.count, [&](std::size_t task, std::size_t thread) {
    const std::size_t h = task % heads.count;
    const PackedHead head = head_at(h);
    (task < heads.count ? pack_queries_and_keys : gather_and_pack_values)(
        head, qkv + (h * heads.size), heads.width(), cpu.scratch(thread, scratch_floats));
    if (task >= heads.count) return;
    const float bias = std::log2(repeated.times);
    for (std::size_t t = repeated.begin; t < repeated.end; ++t) head.key_biases[t] += bias;
  });

  const std::size_t blocks = divide_up(length, kQueriesPerTask);
  cpu.parallel(heads.count * blocks, [&](std::size_t task, std::size_t thread) {
    const std::size_t h = task / blocks;
    const std::size_t begin = task % blocks * kQueriesPerTask;
    for (std::size_t first = begin; first < std::min(length, begin + kQueriesPerTask);
         first += kTileColumns) {
      attend_tile(head_at(h), heads.width(), first, cpu.scratch(thread, scratch_floats),
                  output + (h * heads.size));
    }
  });
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

void self_attention(Cpu& cpu, const float* qkv, std::size_t length, Heads heads, float* output,
                    RepeatedKeys repeated) {
  const auto timer = cpu.tally().time(Tally::attention, 4 * length * length * heads.width());
  PINNA_DISPATCH(cpu.isa(), attend)(cpu, qkv, length, heads, output, repeated);
}

}  // namespace pinna::kernels
#endif
