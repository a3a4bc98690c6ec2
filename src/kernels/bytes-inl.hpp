// Dot products of unsigned with signed bytes, for each instruction set.
#if defined(PINNA_KERNELS_BYTES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_BYTES_INL
#undef PINNA_KERNELS_BYTES_INL
#else
#define PINNA_KERNELS_BYTES_INL
#endif

#include <cstring>

#include "kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

inline constexpr std::size_t kQuad = 4;  // A quad is the four bytes that share a 32-bit lane.
/// ARM's dot products take two signed operands, so an operand that is unsigned on other targets is
/// stored there without its offset.
inline constexpr bool kProductsAreSigned = HWY_TARGET == HWY_NEON || HWY_TARGET == HWY_NEON_BF16;
inline constexpr bool kHasI8mm = HWY_TARGET == HWY_NEON_BF16;
/// Whether byte products are first summed in 16 bits, for lack of a dot-product instruction.
#ifdef PINNA_TARGET_HAS_VNNI
inline constexpr bool kSumsAreNarrow = false;
#else
inline constexpr bool kSumsAreNarrow = !kProductsAreSigned;
#endif
#ifdef PINNA_TARGET_HAS_AMX
inline constexpr bool kHasAmx = true;
#else
inline constexpr bool kHasAmx = false;
#endif
inline constexpr std::size_t kIntTileRows =
    kSumsAreNarrow || kProductsAreSigned ? (kLanes < 16 ? 3 : 4) : (kLanes < 16 ? 4 : 6);

using ByteTag = hn::Repartition<std::int8_t, FloatTag>;
using UnsignedByteTag = hn::RebindToUnsigned<ByteTag>;
using ShortTag = hn::Repartition<std::int16_t, FloatTag>;
using Signed = hn::Vec<ByteTag>;
using Unsigned = hn::Vec<UnsignedByteTag>;

template <class Byte>
HWY_INLINE auto splat_quad(const Byte* bytes) {
  std::int32_t quad = 0;
  std::memcpy(&quad, bytes, kQuad);
  return hn::BitCast(hn::Repartition<Byte, FloatTag>(), hn::Set(kI, quad));
}

/// An optimisation barrier that returns its argument. Without it the compiler would reassociate a
/// tile's sums and run out of registers.
template <class Vector>
HWY_INLINE Vector optimization_barrier(Vector vector) {
#if HWY_ARCH_X86
  asm volatile("" : "+v"(vector.raw));
#endif
  return vector;
}

/// Adds the four products of each lane to its sum.
HWY_INLINE Ints add_quads(Ints sum, Unsigned left, Signed right) {
#if defined(PINNA_TARGET_HAS_VNNI) && HWY_TARGET == HWY_AVX2
  // Without the prefix, the assembler would choose the encoding of AVX-512.
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(left.raw), "x"(right.raw));
  return sum;
#elif defined(PINNA_TARGET_HAS_VNNI)
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(left.raw), "v"(right.raw));
  return sum;
#elif HWY_TARGET == HWY_NEON || HWY_TARGET == HWY_NEON_BF16
  asm(".arch_extension dotprod\nsdot %0.4s, %1.16b, %2.16b"
      : "+w"(sum.raw)
      : "w"(left.raw), "w"(right.raw));
  return sum;
#else
  return hn::SumOfMulQuadAccumulate(kI, left, right, sum);
#endif
}

#if HWY_TARGET == HWY_NEON_BF16
/// Adds a 2x8 by 8x2 product of bytes to `sums`, which is a 2x2 matrix in row-major order.
HWY_INLINE Ints add_matrices(Ints sums, Signed rows, Unsigned columns) {
  asm(".arch_extension i8mm\nsmmla %0.4s, %1.16b, %2.16b"
      : "+w"(sums.raw)
      : "w"(rows.raw), "w"(columns.raw));
  return sums;
}
#endif

/// Adds the eight products of each lane to its sum, for unsigned bytes that are not centred on 0.
///
/// With 16-bit sums, four products are added before widening: two adjacent ones from `low` and two
/// from `high`. Their positive weights must sum to at most 128, and so must the magnitudes of their
/// negative ones. As 255 * 128 < 2^15, no input can then overflow.
HWY_INLINE Ints add_products(Ints sum, Unsigned low, Signed low_weights, Unsigned high,
                             Signed high_weights) {
  if constexpr (!kSumsAreNarrow) {
    return add_quads(add_quads(sum, low, low_weights), high, high_weights);
  }
  const auto fours = hn::Add(hn::SatWidenMulPairwiseAdd(ShortTag(), low, low_weights),
                             hn::SatWidenMulPairwiseAdd(ShortTag(), high, high_weights));
  return hn::Add(sum, hn::WidenMulPairwiseAdd(kI, fours, hn::Set(ShortTag(), 1)));
}

/// The limit on that sum of four weights before rounding, which adds at most 2.
inline constexpr float kWeightLimit = 126;

/// The sum of the positive values or of the negative values' magnitudes, whichever is larger.
HWY_INLINE Floats one_sided_sum(Floats a, Floats b, Floats c, Floats d) {
  const Floats sum = hn::Add(hn::Add(a, b), hn::Add(c, d));
  const Floats magnitudes =
      hn::Add(hn::Add(hn::Abs(a), hn::Abs(b)), hn::Add(hn::Abs(c), hn::Abs(d)));
  return hn::Mul(hn::Add(magnitudes, hn::Abs(sum)), splat(0.5F));
}

/// Each lane's four bytes are the low bytes of that lane in `part(0)` to `part(3)`, which must have
/// no other bits set.
template <class Part>
HWY_INLINE Ints interleave_bytes(const Part& part) {
  const Ints first = part(0);
  const Ints second = hn::ShiftLeft<8>(part(1));
  const Ints third = hn::ShiftLeft<16>(part(2));
  return hn::Or(hn::Or3(first, second, third), hn::ShiftLeft<24>(part(3)));
}

using Shorts = hn::Vec<ShortTag>;

// Adds the two products of each lane to its sum.
HWY_INLINE Ints add_pairs(Ints sum, Shorts left, Shorts right) {
#if defined(PINNA_TARGET_HAS_VNNI) && HWY_TARGET == HWY_AVX2
  asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sum.raw) : "x"(left.raw), "x"(right.raw));
  return sum;
#elif defined(PINNA_TARGET_HAS_VNNI)
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(left.raw), "v"(right.raw));
  return sum;
#else
  return optimization_barrier(hn::Add(sum, hn::WidenMulPairwiseAdd(kI, left, right)));
#endif
}

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
