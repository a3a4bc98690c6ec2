// The register tiles that matrix products are made of.
#if defined(PINNA_KERNELS_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_TILE_INL
#undef PINNA_KERNELS_TILE_INL
#else
#define PINNA_KERNELS_TILE_INL
#endif

#include <algorithm>
#include <array>
#include <type_traits>

#include "kernels/linear.hpp"
#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

// AVX-512 and ARM have 32 registers.
inline constexpr std::size_t kTileVectors = kLanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 2;
inline constexpr std::size_t kTileColumns = kTileVectors * kLanes;
inline constexpr std::size_t kFloatTileRows = 6;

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

/// Covers the rows with tiles, calling `body(height, first_row)` with a compile-time height.
template <std::size_t Rows, class Body>
HWY_INLINE void for_row_tiles(std::size_t begin, std::size_t end, const Body& body) {
  for (; begin + Rows <= end; begin += Rows) {
    body(std::integral_constant<std::size_t, Rows>(), begin);
  }
  if constexpr (Rows > 1) for_row_tiles<Rows - 1>(begin, end, body);
}

inline HWY_NOINLINE void activate(Activation activation, Registers<Floats, kTileVectors>* rows,
                                  std::size_t count) {
  with_activation(activation, [&](auto function) HWY_ATTR {
    PINNA_UNROLL for (std::size_t r = 0; r < count; ++r) {
      PINNA_UNROLL for (Floats& value : rows[r]) value = function(value);
    }
  });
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

/// Applies bias, activation and residual to a tile of products, and stores it.
template <std::size_t Rows>
HWY_INLINE void finish_tile(Tile<Floats, Rows> tile, const LinearCall& call, std::size_t row,
                            std::size_t column, std::size_t outputs) {
  const auto for_vectors = [&](const auto& body) HWY_ATTR {
    PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
      if (const std::size_t first = column + (v * kLanes); first < outputs) body(v, first);
    }
  };
  if (call.bias != nullptr) {
    for_vectors([&](std::size_t v, std::size_t first) HWY_ATTR {
      const Floats bias = load(call.bias + first, outputs - first);
      PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) tile[r][v] = hn::Add(tile[r][v], bias);
    });
  }
  if (call.activation != Activation::none) {
    Tile<Floats, Rows> in_memory = tile;
    activate(call.activation, in_memory.begin(), Rows);
    tile = in_memory;
  }
  for_vectors([&](std::size_t v, std::size_t first) HWY_ATTR {
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      const std::size_t at = ((row + r) * call.output_stride) + first;
      Floats value = tile[r][v];
      if (call.residual != nullptr) {
        value = hn::Add(value, load(call.residual + at, outputs - first));
      }
      store(value, call.output + at, outputs - first);
    }
  });
}

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
