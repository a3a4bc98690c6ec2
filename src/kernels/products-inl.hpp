// Multiplies many packed rows by a tile of packed columns, with AMX or with vector registers.
#if defined(PINNA_KERNELS_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_PRODUCTS_INL
#undef PINNA_KERNELS_PRODUCTS_INL
#else
#define PINNA_KERNELS_PRODUCTS_INL
#endif

#include "kernels/amx-inl.hpp"
#include "kernels/chunks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

#ifdef PINNA_TARGET_HAS_AMX
/// The rows that are multiplied in one go (a band), and how many past the last row may be read.
inline constexpr std::size_t kBandRows = kSlabRows;
inline constexpr std::size_t kSpareRows = kMatrixRows;
#else
inline constexpr std::size_t kBandRows = kTileRows;
inline constexpr std::size_t kSpareRows = 0;
struct MatrixScope {};
#endif

/// Calls `take(height, row, sums)` for tiles of the rows from `begin` to `end`. Requires a live
/// `MatrixScope`. `ahead(row, count)` is called before each band, and returns what to prefetch.
template <class Take, class Ahead>
HWY_INLINE void for_products(ChunkRows rows, std::size_t begin, std::size_t end,
                             const std::uint8_t* panels, std::size_t column, const Take& take,
                             const Ahead& ahead) {
#ifdef PINNA_TARGET_HAS_AMX
  for (std::size_t band = begin; band < end; band += kBandRows) {
    const std::size_t count = std::min(kBandRows, end - band);
    const Slab slab({rows.from(band).bytes, rows.stride(), panels + (column * rows.depth),
                     kPanelColumns * kQuad, kPanelColumns * rows.depth, rows.depth},
                    count, ahead(band, count));
    for_row_tiles<kSlabTileRows>(band, band + count, [&](auto height, std::size_t row) HWY_ATTR {
      auto sums = slab.tile<height>(row - band);
      PINNA_UNROLL for (std::size_t r = 0; r < decltype(height)::value; ++r) {
        const Ints start = hn::Set(kI, *rows.from(row + r).starts);
        PINNA_UNROLL for (Ints& sum : sums[r]) sum = hn::Add(sum, start);
      }
      take(height, row, sums);
    });
  }
#else
  for_row_tiles<kBandRows>(begin, end, [&](auto height, std::size_t row) HWY_ATTR {
    take(height, row, multiply_chunks<height>(rows.from(row), panels, column, ahead(row, height)));
  });
#endif
}

inline constexpr auto kNoPrefetch = [](std::size_t, std::size_t) { return PrefetchCursor{}; };

/// Dequantises a tile of sums with its rows' `steps` and its columns' `scales`.
template <std::size_t Rows>
HWY_INLINE Tile<Floats, Rows> scaled(const Tile<Ints, Rows>& sums, const float* steps,
                                     const float* scales) {
  Tile<Floats, Rows> products;
  PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
    const Floats scale = hn::Load(kF, scales + (v * kLanes));
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      products[r][v] = hn::Mul(hn::ConvertTo(kF, sums[r][v]), hn::Mul(scale, splat(steps[r])));
    }
  }
  return products;
}

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
