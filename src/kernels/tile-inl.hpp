// The register tiles that matrix products are made of.
#if defined(PINNA_KERNELS_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_TILE_INL
#undef PINNA_KERNELS_TILE_INL
#else
#define PINNA_KERNELS_TILE_INL
#endif

#include <algorithm>
#include <array>
#include <tuple>
#include <type_traits>

#include "kernels/linear.hpp"
#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

// AVX-512 and ARM have 32 registers.
inline constexpr std::size_t kTileVectors = kLanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 2;
inline constexpr std::size_t kTileColumns = kTileVectors * kLanes;
inline constexpr std::size_t kTileRows = 6;

template <class Vector, std::size_t Rows>
using Tile = Registers<Registers<Vector, kTileVectors>, Rows>;

inline constexpr std::size_t kCacheLine = 64;

/// Prefetches into the L2 cache, which leaves L1 to the current work.
HWY_INLINE void prefetch_l2(const void* address) {
  __builtin_prefetch(address, 0, 2);
}

/// Where a column starts in a packed matrix, in elements of four bytes.
HWY_INLINE std::size_t column_offset(std::size_t column, std::size_t panel_size) {
  return (column / kPanelColumns * panel_size) + (column % kPanelColumns);
}

/// Adds a * b to `sums`. `b` points at a tile's first column in panels of `panel_size` floats.
template <std::size_t Rows>
HWY_INLINE void multiply_floats(const float* a, std::size_t a_stride, const float* b,
                                std::size_t panel_size, std::size_t depth,
                                Tile<Floats, Rows>& sums) {
  for (std::size_t k = 0; k < depth; ++k, b += kPanelColumns) {
    Registers<Floats, kTileVectors> columns;
    PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
      columns[v] = hn::Load(kF, b + column_offset(v * kLanes, panel_size));
    }
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      const Floats value = splat(a[(r * a_stride) + k]);
      PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
        sums[r][v] = hn::MulAdd(value, columns[v], sums[r][v]);
      }
    }
  }
}

/// Copies a square of `kLanes` rows, so that its rows become columns. At most `rows` rows of
/// `width` floats are written.
HWY_INLINE void transpose_square(const float* in, std::size_t in_stride, float* out,
                                 std::size_t out_stride, std::size_t rows = kLanes,
                                 std::size_t width = kLanes) {
  Registers<Floats, kLanes> square;
  PINNA_UNROLL for (std::size_t r = 0; r < kLanes; ++r) {
    square[r] = hn::LoadU(kF, in + (r * in_stride));
  }
  PINNA_UNROLL for (std::size_t round = 1; round < kLanes; round *= 2) {
    Registers<Floats, kLanes> halves = square;
    PINNA_UNROLL for (std::size_t r = 0; r < kLanes / 2; ++r) {
      square[r] = hn::ConcatEven(kF, halves[(2 * r) + 1], halves[2 * r]);
      square[r + (kLanes / 2)] = hn::ConcatOdd(kF, halves[(2 * r) + 1], halves[2 * r]);
    }
  }
  PINNA_UNROLL for (std::size_t r = 0; r < kLanes; ++r) {
    if (r < rows) store(square[r], out + (r * out_stride), width);
  }
}

/// Covers the rows with tiles, calling `body(height, first_row)` with a compile-time height.
template <std::size_t Rows, class Body>
HWY_INLINE void for_row_tiles(std::size_t begin, std::size_t end, const Body& body) {
  for (; begin + Rows <= end; begin += Rows) {
    body(std::integral_constant<std::size_t, Rows>(), begin);
  }
  if constexpr (Rows > 1) for_row_tiles<Rows - 1>(begin, end, body);
}

/// Output rows are too far apart for the hardware prefetcher.
HWY_INLINE void prefetch_outputs(const LinearCall& call, std::size_t row, std::size_t rows,
                                 std::size_t column, std::size_t outputs) {
  constexpr std::size_t kLineFloats = kCacheLine / sizeof(float);
  PINNA_UNROLL for (std::size_t r = 0; r < rows; ++r) {
    PINNA_UNROLL for (std::size_t c = 0; c < kTileColumns; c += kLineFloats) {
      const std::size_t at = ((row + r) * call.output_stride) + std::min(column + c, outputs - 1);
      prefetch_l2(call.output + at);
      if (call.residual != nullptr) prefetch_l2(call.residual + at);
    }
  }
}

/// Applies bias, `activation` and residual to rows of products, and stores `width` of each.
template <class Function>
HWY_INLINE void finish_rows(const Registers<Floats, kTileVectors>* rows, std::size_t count,
                            const LinearCall& call, std::size_t row, std::size_t column,
                            std::size_t width, const Function& activation) {
  const auto [bias, residual, output, stride] =
      std::tuple(call.bias, call.residual, call.output, call.output_stride);
  PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
    if (v * kLanes >= width) break;
    const std::size_t rest = width - (v * kLanes);
    const std::size_t first = column + (v * kLanes);
    const Floats offset = bias != nullptr ? load(bias + first, rest) : hn::Zero(kF);
    PINNA_UNROLL for (std::size_t r = 0; r < count; ++r) {
      const std::size_t at = ((row + r) * stride) + first;
      Floats value = activation(hn::Add(rows[r][v], offset));
      if (residual != nullptr) value = hn::Add(value, load(residual + at, rest));
      store(value, output + at, rest);
    }
  }
}

inline HWY_NOINLINE void finish_any_rows(const Registers<Floats, kTileVectors>* rows,
                                         std::size_t count, const LinearCall& call, std::size_t row,
                                         std::size_t column, std::size_t width) {
  with_activation(call.activation, [&](auto function) HWY_ATTR {
    if (count == kTileRows && width >= kTileColumns) {  // Constant sizes unroll the loops.
      finish_rows(rows, kTileRows, call, row, column, kTileColumns, function);
    } else {
      finish_rows(rows, count, call, row, column, width, function);
    }
  });
}

/// Finishes a tile of products. In the simplest case it never leaves its registers.
template <std::size_t Rows>
HWY_INLINE void finish_tile(Tile<Floats, Rows> tile, const LinearCall& call, std::size_t row,
                            std::size_t column, std::size_t outputs) {
  if (call.activation == Activation::none && column + kTileColumns <= outputs) {
    finish_rows(tile.begin(), Rows, call, row, column, kTileColumns,
                [](Floats x) HWY_ATTR { return x; });
  } else {
    Tile<Floats, Rows> in_memory = tile;
    finish_any_rows(in_memory.begin(), Rows, call, row, column, outputs - column);
  }
}

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
