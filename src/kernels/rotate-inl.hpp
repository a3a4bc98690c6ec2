// The Hadamard rotation that precedes quantisation.
#if defined(PINNA_KERNELS_ROTATE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_ROTATE_INL
#undef PINNA_KERNELS_ROTATE_INL
#else
#define PINNA_KERNELS_ROTATE_INL
#endif

#include <algorithm>

#include "kernels/rotation.hpp"
#include "kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

/// The butterfly partners: lane `i` gets the value of lane `i ^ Stride`.
template <std::size_t Stride>
HWY_INLINE Floats partners(Floats values) {
  if constexpr (Stride == 1) {
    return hn::Reverse2(kF, values);
  } else if constexpr (Stride == 2) {
    return hn::Per4LaneBlockShuffle<1, 0, 3, 2>(values);
  } else {
    const Ints lanes = hn::Xor(hn::Iota(kI, 0), hn::Set(kI, Stride));
    return hn::TableLookupLanes(values, hn::IndicesFromVec(kF, lanes));
  }
}

/// The Hadamard stages that lie within one vector.
template <std::size_t Stride = 1>
HWY_INLINE Floats butterflies_within(Floats values) {
  if constexpr (Stride == kLanes) {
    return values;
  } else {
    const Ints lane = hn::Iota(kI, 0);
    const Ints stride = hn::Set(kI, Stride);
    const Floats sign =
        hn::IfThenElse(hn::RebindMask(kF, hn::TestBit(lane, stride)), splat(-1), splat(1));
    return butterflies_within<Stride * 2>(hn::MulAdd(values, sign, partners<Stride>(values)));
  }
}

/// Rotates one block, and updates each lane's maximum magnitude in `largest`. `out` may be `in`.
template <std::size_t Block>
HWY_INLINE void rotate_block(const float* in, float* out, Floats& largest) {
  constexpr std::size_t kVectors = Block / kLanes;
  Registers<Floats, kVectors> block;
  PINNA_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
    const Floats signs = hn::Load(kF, kRotationSigns.data() + (v * kLanes));
    block[v] = butterflies_within(hn::Mul(hn::LoadU(kF, in + (v * kLanes)), signs));
  }
  PINNA_UNROLL for (std::size_t stride = 1; stride < kVectors; stride *= 2) {
    PINNA_UNROLL for (std::size_t pair = 0; pair < kVectors / 2; ++pair) {
      const std::size_t low = (pair / stride * 2 * stride) + (pair % stride);
      const Floats difference = hn::Sub(block[low], block[low + stride]);
      block[low] = hn::Add(block[low], block[low + stride]);
      block[low + stride] = difference;
    }
  }
  PINNA_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
    hn::StoreU(block[v], kF, out + (v * kLanes));
    largest = hn::Max(largest, hn::Abs(block[v]));
  }
}

/// Rotates `width` values, padded with zeros to whole blocks. Returns the largest magnitude.
template <std::size_t Block>
HWY_INLINE float rotate_row(const float* in, std::size_t width, float* out) {
  Floats largest = hn::Zero(kF);
  for (std::size_t i = 0; i < width; i += Block) {
    const float* block = in + i;
    if (width - i < Block) {
      if (in != out) std::copy(block, in + width, out + i);
      std::fill(out + width, out + i + Block, 0.0F);
      block = out + i;
    }
    rotate_block<Block>(block, out + i, largest);
  }
  return hn::ReduceMax(kF, largest);
}

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
