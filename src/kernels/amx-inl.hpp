// 8-bit matrix products in Intel AMX's tile registers, called matrix registers here. The sums equal
// VNNI's exactly, and a panel of weights already has the layout that AMX needs.
#if defined(PINNA_KERNELS_AMX_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_AMX_INL
#undef PINNA_KERNELS_AMX_INL
#else
#define PINNA_KERNELS_AMX_INL
#endif

#include "kernels/chunks-inl.hpp"

#ifdef PINNA_TARGET_HAS_AMX
HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

/// The shape of a matrix register: its rows, and the bytes in each row.
inline constexpr std::size_t kMatrixRows = 16;
inline constexpr std::size_t kMatrixDepth = 64;
inline constexpr std::size_t kSlabRows = 2 * kMatrixRows;
/// A slab's sums are loaded into vector registers this many rows at a time.
inline constexpr std::size_t kSlabTileRows = 2;

/// Configures AMX for this thread. Releasing the registers spares Linux from saving them.
class MatrixScope {
 public:
  MatrixScope() {
    static constexpr Config kConfig;
    asm volatile("ldtilecfg %0" : : "m"(kConfig));
  }
  ~MatrixScope() { asm volatile("tilerelease"); }
  MatrixScope(const MatrixScope&) = delete;
  MatrixScope& operator=(const MatrixScope&) = delete;

 private:
  struct alignas(kCacheLine) Config {
    std::array<std::uint8_t, 16> palette{1};
    std::array<std::uint16_t, 16> row_bytes{64, 64, 64, 64, 64, 64, 64, 64};
    std::array<std::uint8_t, 16> rows{16, 16, 16, 16, 16, 16, 16, 16};
  };
};

template <int Matrix>
HWY_INLINE void zero_matrix() {
  asm volatile("tilezero %%tmm%c0" : : "i"(Matrix));
}

template <int Matrix>
HWY_INLINE void load_matrix(const void* from, std::size_t stride) {
  asm volatile("tileloadd (%0,%1,1), %%tmm%c2" : : "r"(from), "r"(stride), "i"(Matrix) : "memory");
}

template <int Matrix>
HWY_INLINE void store_matrix(void* to, std::size_t stride) {
  asm volatile("tilestored %%tmm%c2, (%0,%1,1)" : : "r"(to), "r"(stride), "i"(Matrix) : "memory");
}

/// The rows are signed and the columns unsigned.
template <int Sums, int Rows, int Columns>
HWY_INLINE void add_matrix_product() {
  asm volatile("tdpbsud %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(Sums), "i"(Rows), "i"(Columns));
}

/// Signed rows, and a tile of unsigned columns stored in quads. Strides are in bytes.
struct SlabOperands {
  const std::int8_t* rows;
  std::size_t row_stride;
  const std::uint8_t* columns;
  std::size_t quad_stride;
  std::size_t panel_stride;
  std::size_t depth;  ///< A multiple of `kMatrixDepth`.
};

/// The products of up to `kSlabRows` rows with a tile of columns. Requires a live `MatrixScope`.
class Slab {
 public:
  /// Rows are read up to the next multiple of `kMatrixRows`, but those past `count` affect nothing.
  HWY_INLINE Slab(const SlabOperands in, std::size_t count, PrefetchCursor prefetch = {}) {
    constexpr std::size_t kSumStride = kTileColumns * sizeof(std::int32_t);
    const bool is_tall = count > kMatrixRows;
    for (std::size_t panel = 0; panel < kTileColumns / kPanelColumns; panel += 2) {
      zero_matrix<0>();
      zero_matrix<1>();
      zero_matrix<2>();
      zero_matrix<3>();
      const std::uint8_t* columns = in.columns + (panel * in.panel_stride);
      for (std::size_t k = 0; k < in.depth; k += kMatrixDepth) {
        load_matrix<4>(in.rows + k, in.row_stride);
        load_matrix<6>(columns, in.quad_stride);
        add_matrix_product<0, 4, 6>();
        load_matrix<7>(columns + in.panel_stride, in.quad_stride);
        add_matrix_product<1, 4, 7>();
        if (is_tall) {
          load_matrix<5>(in.rows + (kMatrixRows * in.row_stride) + k, in.row_stride);
          add_matrix_product<2, 5, 6>();
          add_matrix_product<3, 5, 7>();
        }
        columns += kMatrixDepth / kQuad * in.quad_stride;
        prefetch.issue_next();  // The two passes add up to one call per chunk.
      }
      std::int32_t* upper = sums_.data() + (panel * kPanelColumns);
      store_matrix<0>(upper, kSumStride);
      store_matrix<1>(upper + kPanelColumns, kSumStride);
      if (is_tall) {
        store_matrix<2>(upper + (kMatrixRows * kTileColumns), kSumStride);
        store_matrix<3>(upper + (kMatrixRows * kTileColumns) + kPanelColumns, kSumStride);
      }
    }
  }

  template <std::size_t Rows>
  [[nodiscard]] HWY_INLINE Tile<Ints, Rows> tile(std::size_t row) const {
    Tile<Ints, Rows> sums;
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
        sums[r][v] = hn::Load(kI, sums_.data() + ((row + r) * kTileColumns) + (v * kLanes));
      }
    }
    return sums;
  }

 private:
  alignas(kCacheLine) std::array<std::int32_t, kSlabRows * kTileColumns> sums_;
};

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
