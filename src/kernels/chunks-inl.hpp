// Quantises the operands of a matrix product to 8 bits, and multiplies them.
//
// AVX2 multiplies bytes into 16-bit lanes, and widening those costs another multiplication. So a
// lane first sums the 16 products of a "group". By the Cauchy-Schwarz inequality, that cannot
// overflow while the product of the two groups' L2 norms is below 2^15, and each row is scaled to
// ensure it. A "chunk" is eight quads (32 bytes): the first two bytes of each quad form one group,
// and the last two form another.

#if defined(PINNA_KERNELS_CHUNKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_CHUNKS_INL
#undef PINNA_KERNELS_CHUNKS_INL
#else
#define PINNA_KERNELS_CHUNKS_INL
#endif

#include "kernels/bytes-inl.hpp"
#include "kernels/rotate-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

inline constexpr std::size_t kChunkQuads = 8;
inline constexpr std::size_t kChunk = kChunkQuads * kQuad;
/// The zero point of the stored weights on this target.
inline constexpr std::uint8_t kStoredZeroPoint = kProductsAreSigned ? 0 : kWeightZeroPoint;
/// The number of a column's bytes that are contiguous in a panel.
inline constexpr std::size_t kColumnRun = kHasI8mm ? 2 * kQuad : kQuad;

/// Limits on a row's scaled values before rounding, which adds up to 1 to a pair's sum and up to 2
/// to a group's L2 norm (its "length").
struct Limits {
  float value;
  float pair_sum;
  float group_norm;
};

inline constexpr Limits kWeightLimits{kWeightZeroPoint, 2 * kWeightZeroPoint,
                                      kMaxWeightGroupNorm - 2};
inline constexpr Limits kInputLimits{127, 191, 238};
static_assert((kWeightLimits.group_norm + 2) * (kInputLimits.group_norm + 2) < 0x8000);
static_assert(2 * kWeightZeroPoint * (kInputLimits.pair_sum + 1) < 0x8000, "a pair would saturate");

/// The scale factor that brings a rotated row within the limits. Quads are taken from the row's
/// four quarters in turn, so that a rotation block with an outlier does not fill a whole group.
HWY_INLINE float factor_within(Limits limits, const float* row, std::size_t depth, float largest) {
  if constexpr (!kSumsAreNarrow) return factor_to(limits.value, largest);
  const Floats unit = splat(factor_to(1, largest));  // Keeps the squares finite.
  // A vector holds two quads of a quarter for each chunk, or a single quad if it has four lanes.
  constexpr std::size_t kParts = kLanes == kQuad ? 2 : 1;
  Floats pair_sum = hn::Zero(kF);
  Floats squared_length = hn::Zero(kF);
  for (std::size_t i = 0; i < depth / 4; i += kParts * kLanes) {
    Floats squares = hn::Zero(kF);
    PINNA_UNROLL for (std::size_t q = 0; q < 4 * kParts; ++q) {
      const Floats values =
          hn::Mul(hn::LoadU(kF, row + (q % 4 * (depth / 4)) + i + (q / 4 * kQuad)), unit);
      pair_sum = hn::Max(pair_sum, hn::Abs(hn::Add(values, hn::Reverse2(kF, values))));
      squares = hn::MulAdd(values, values, squares);
    }
    if constexpr (kParts == 1) squares = hn::Add(squares, partners<kQuad>(squares));
    squared_length = hn::Max(squared_length, hn::Add(squares, hn::Reverse2(kF, squares)));
  }
  const float length = std::sqrt(hn::ReduceMax(kF, squared_length));
  const float step = std::max({1 / limits.value, hn::ReduceMax(kF, pair_sum) / limits.pair_sum,
                               length / limits.group_norm});
  return factor_to(1 / step, largest);
}

/// Rotates and quantises a row into chunks. `work` holds `depth` floats. Returns the step size.
template <std::size_t Block>
HWY_INLINE float quantize_chunks(Limits limits, const float* in, std::size_t width,
                                 std::size_t depth, float* work, std::int8_t* out) {
  const float largest = rotate_row<Block>(in, width, work);
  const float factor = factor_within(limits, work, depth, largest);
  for (std::size_t i = 0; i < depth / 4; i += kLanes) {
    const auto quarter = [&](std::size_t q) HWY_ATTR {
      return nearest_int(hn::Mul(hn::LoadU(kF, work + (q * (depth / 4)) + i), splat(factor)));
    };
    // Demoting interleaves its operands in blocks of 128 bits, which gives the chunk layout.
    hn::StoreU(
        hn::ReorderDemote2To(ByteTag(), hn::ReorderDemote2To(ShortTag(), quarter(0), quarter(1)),
                             hn::ReorderDemote2To(ShortTag(), quarter(2), quarter(3))),
        ByteTag(), out + (4 * i));
  }
  return factor > 0 ? 1 / factor : 0;
}

/// Quantises a row of weights into a column of `panels`, which is [panel][run][column][byte].
/// `work` holds 2 * `depth` floats. Returns the quantisation step size.
template <std::size_t Block>
HWY_INLINE float pack_column(const float* in, std::size_t width, std::size_t depth, float* work,
                             std::uint8_t* panels, std::size_t column,
                             std::uint8_t offset = kStoredZeroPoint) {
  auto* bytes = reinterpret_cast<std::int8_t*>(work + depth);
  const float step = quantize_chunks<Block>(kWeightLimits, in, width, depth, work, bytes);
  for (std::size_t k = 0; k < depth; k += kQuad * kLanes) {
    const Signed offsets = hn::Set(ByteTag(), static_cast<std::int8_t>(offset));
    hn::Store(hn::Add(hn::Load(ByteTag(), bytes + k), offsets), ByteTag(), bytes + k);
  }
  std::uint8_t* runs =
      panels + (column_offset(column, depth / kColumnRun * kPanelColumns) * kColumnRun);
  for (std::size_t k = 0; k < depth; k += kColumnRun) {
    std::memcpy(runs + (k * kPanelColumns), bytes + k, kColumnRun);
  }
  return step;
}

/// Quantised input rows, with the initial sums that cancel the weights' zero point.
struct ChunkRows {
  std::int8_t* bytes;    // [row][depth]
  std::int32_t* starts;  // [row][chunk]: two 16-bit values. With 32-bit sums, one value per row.
  std::size_t depth;
  std::size_t gap = 0;  // Bytes of padding between rows. Used only with AMX.

  [[nodiscard]] std::size_t stride() const { return kHasAmx ? depth + gap : depth; }
  [[nodiscard]] ChunkRows from(std::size_t row) const {
    return {bytes + (row * stride()), starts + (row * depth / kChunk), depth, gap};
  }
};

/// Quantises `in` into the first of `rows`, and returns the step size. `work` holds `rows.depth`
/// floats, and may be `in`.
template <std::size_t Block>
HWY_INLINE float pack_row(const float* in, std::size_t width, float* work, ChunkRows rows) {
  const float step = quantize_chunks<Block>(kInputLimits, in, width, rows.depth, work, rows.bytes);
  if constexpr (kSumsAreNarrow) {
    const hn::FixedTag<std::int16_t, 8> shorts;
    const hn::FixedTag<std::int32_t, 4> ints;
    const auto offsets = [&](std::size_t at) HWY_ATTR {
      return hn::SatWidenMulPairwiseAdd(
          shorts, hn::Set(hn::FixedTag<std::uint8_t, 16>(), kWeightZeroPoint),
          hn::LoadU(hn::FixedTag<std::int8_t, 16>(), rows.bytes + at));
    };
    for (std::size_t at = 0; at < rows.depth; at += kChunk) {
      auto sums = hn::Sub(hn::Neg(offsets(at)), offsets(at + (kChunk / 2)));
      sums = hn::Add(sums, hn::BitCast(shorts, hn::Reverse2(ints, hn::BitCast(ints, sums))));
      sums = hn::Add(sums, hn::BitCast(shorts, hn::Reverse(ints, hn::BitCast(ints, sums))));
      rows.starts[at / kChunk] = hn::GetLane(hn::BitCast(ints, sums));
    }
  } else if constexpr (kProductsAreSigned) {
    *rows.starts = 0;
  } else {
    const Unsigned offset = hn::Set(UnsignedByteTag(), kWeightZeroPoint);
    Ints sums = hn::Zero(kI);
    for (std::size_t at = 0; at < rows.depth; at += kQuad * kLanes) {
      sums = add_quads(sums, offset, hn::LoadU(ByteTag(), rows.bytes + at));
    }
    *rows.starts = -hn::ReduceSum(kI, sums);
  }
  return step;
}

/// Weights to prefetch. A product prefetches a few of them with each chunk, which hides the memory
/// latency behind its arithmetic.
struct PrefetchCursor {
  const std::uint8_t* bytes = nullptr;
  std::size_t per_chunk = 0;

  HWY_INLINE void issue_next() {
    _Pragma("GCC unroll 1") for (std::size_t left = per_chunk; left != 0; left -= kCacheLine) {
      prefetch_l2(bytes);
      bytes += kCacheLine;
    }
  }
};

#if HWY_TARGET == HWY_NEON_BF16
/// With i8mm a tile is one panel, and each vector holds the sums of two rows with two columns.
template <std::size_t Rows>
HWY_INLINE Tile<Ints, Rows> multiply_chunks(ChunkRows rows, const std::uint8_t* panels,
                                            std::size_t column, PrefetchCursor prefetch = {}) {
  constexpr std::size_t kPairs = (Rows + 1) / 2;
  constexpr hn::Half<ByteTag> kRun;
  auto squares = Registers<Registers<Ints, kPanelColumns / 2>, kPairs>::zeros();
  for (std::size_t k = 0; k < rows.depth; k += kColumnRun) {
    if (k % kChunk == 0) prefetch.issue_next();
    Registers<Signed, kPairs> inputs;
    PINNA_UNROLL for (std::size_t p = 0; p < kPairs; ++p) {
      const std::int8_t* second = rows.from(std::min((2 * p) + 1, Rows - 1)).bytes;
      inputs[p] = hn::Combine(ByteTag(), hn::LoadU(kRun, second + k),
                              hn::LoadU(kRun, rows.from(2 * p).bytes + k));
    }
    const std::uint8_t* runs = panels + (column * rows.depth) + (k * kPanelColumns);
    PINNA_UNROLL for (std::size_t c = 0; c < kPanelColumns / 2; ++c) {
      const Unsigned weights = hn::Load(UnsignedByteTag(), runs + (2 * c * kColumnRun));
      PINNA_UNROLL for (std::size_t p = 0; p < kPairs; ++p) {
        squares[p][c] = add_matrices(squares[p][c], inputs[p], weights);
      }
    }
  }
  Tile<Ints, Rows> sums;
  PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
    PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
      const Ints left = squares[r / 2][2 * v];
      const Ints right = squares[r / 2][(2 * v) + 1];
      sums[r][v] = r % 2 == 0 ? hn::ConcatLowerLower(kI, right, left)
                              : hn::ConcatUpperUpper(kI, right, left);
    }
  }
  return sums;
}
#else
/// The exact products of the rows with a tile of columns.
template <std::size_t Rows>
HWY_INLINE Tile<Ints, Rows> multiply_chunks(ChunkRows rows, const std::uint8_t* panels,
                                            std::size_t column, PrefetchCursor prefetch = {}) {
  const std::size_t panel_quads = rows.depth / kQuad * kPanelColumns;
  const std::uint8_t* quads = panels + (column_offset(column, panel_quads) * kQuad);
  const auto for_products = [&](std::size_t k, const auto& add) HWY_ATTR {
    Registers<Unsigned, kTileVectors> weights;
    PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
      weights[v] =
          hn::Load(UnsignedByteTag(),
                   quads + (k * kPanelColumns) + (column_offset(v * kLanes, panel_quads) * kQuad));
    }
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      add(r, weights, splat_quad(rows.from(r).bytes + k));
    }
  };
  auto sums = Tile<Ints, Rows>::zeros();
  if constexpr (kSumsAreNarrow) {
    for (std::size_t chunk = 0; chunk < rows.depth / kChunk; ++chunk) {
      prefetch.issue_next();
      Tile<hn::Vec<ShortTag>, Rows> groups;  // Only the partial sums may wrap around.
      PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
        groups[r].fill(hn::BitCast(ShortTag(), hn::Set(kI, rows.from(r).starts[chunk])));
      }
      PINNA_UNROLL for (std::size_t q = 0; q < kChunkQuads; ++q) {
        for_products((chunk * kChunk) + (q * kQuad), [&](std::size_t r, const auto& weights,
                                                         Signed inputs) HWY_ATTR {
          Registers<hn::Vec<ShortTag>, kTileVectors> pairs;  // All before any addition.
          PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
            pairs[v] =
                optimization_barrier(hn::SatWidenMulPairwiseAdd(ShortTag(), weights[v], inputs));
          }
          PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
            groups[r][v] = optimization_barrier(hn::Add(groups[r][v], pairs[v]));
          }
        });
      }
      PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
        PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
          sums[r][v] = hn::Add(sums[r][v],
                               hn::WidenMulPairwiseAdd(kI, groups[r][v], hn::Set(ShortTag(), 1)));
        }
      }
    }
  } else {
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) sums[r].fill(
        hn::Set(kI, *rows.from(r).starts));
    for (std::size_t chunk = 0; chunk < rows.depth; chunk += kChunk) {
      prefetch.issue_next();
      _Pragma("GCC unroll 1") for (std::size_t k = chunk; k < chunk + kChunk; k += kQuad) {
        for_products(k, [&](std::size_t r, const auto& weights, Signed inputs) HWY_ATTR {
          PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
            sums[r][v] = add_quads(sums[r][v], weights[v], inputs);
          }
        });
      }
    }
  }
  return sums;
}
#endif

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
