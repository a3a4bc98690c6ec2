// Rounds rows of inputs and of weights to 8 bits.
#if defined(PINNA_KERNELS_QUANTIZE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_QUANTIZE_INL
#undef PINNA_KERNELS_QUANTIZE_INL
#else
#define PINNA_KERNELS_QUANTIZE_INL
#endif

#include <algorithm>

#include "kernels/bytes-inl.hpp"
#include "kernels/rotation.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

/// The Hadamard stages that lie within one vector.
template <std::size_t Stride = 1>
HWY_INLINE Floats butterflies_within(Floats values) {
  if constexpr (Stride == kLanes) {
    return values;
  } else {
    const Ints lane = hn::Iota(kI, 0);
    const Ints stride = hn::Set(kI, Stride);
    Floats partner;
    if constexpr (Stride == 1) {
      partner = hn::Reverse2(kF, values);
    } else if constexpr (Stride == 2) {
      partner = hn::Per4LaneBlockShuffle<1, 0, 3, 2>(values);
    } else {
      partner = hn::TableLookupLanes(values, hn::IndicesFromVec(kF, hn::Xor(lane, stride)));
    }
    const Floats sign =
        hn::IfThenElse(hn::RebindMask(kF, hn::TestBit(lane, stride)), splat(-1), splat(1));
    return butterflies_within<Stride * 2>(hn::MulAdd(values, sign, partner));
  }
}

/// Rotates one block, and raises `largest` to its largest magnitudes. `out` may be `in`.
template <std::size_t Block>
HWY_INLINE void rotate_block(const float* in, float* out, Floats& largest) {
  constexpr std::size_t kVectors = Block / kLanes;
  std::array<Floats, kVectors> block;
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

/// The next 4 * kLanes values, times `factor`, as the nearest signed bytes.
HWY_INLINE hn::Vec<ByteTag> to_bytes(const float* values, Floats factor) {
  const auto round = [&](std::size_t v) HWY_ATTR {
    return nearest_int(hn::Mul(hn::LoadU(kF, values + (v * kLanes)), factor));
  };
  return hn::OrderedDemote2To(ByteTag(), hn::OrderedDemote2To(ShortTag(), round(0), round(1)),
                              hn::OrderedDemote2To(ShortTag(), round(2), round(3)));
}

/// Rotates and rounds a row of inputs, stored plus 128. `work` has `depth` floats. Returns the
/// size of a step.
template <std::size_t Block = kRotationBlock>
HWY_INLINE float quantize_inputs(const float* in, std::size_t width, std::size_t depth, float* work,
                                 std::uint8_t* out) {
  const float largest = rotate_row<Block>(in, width, work);
  const Floats factor = splat(factor_to(127, largest));
  const hn::RebindToUnsigned<ByteTag> bytes;
  for (std::size_t i = 0; i < depth; i += 4 * kLanes) {
    hn::StoreU(hn::Xor(hn::BitCast(bytes, to_bytes(work + i, factor)), hn::Set(bytes, 0x80)), bytes,
               out + i);
  }
  return largest / 127;
}

/// Rotates and rounds a row of weights, whose halves are the `low` and `high` of `add_products`.
/// Returns the size of a step.
template <std::size_t Block = kRotationBlock>
HWY_INLINE float quantize_weights(const float* in, std::size_t width, std::size_t depth,
                                  float* work, std::int8_t* out) {
  rotate_row<Block>(in, width, work);
  Floats sums = hn::Zero(kF);
  for (std::size_t i = 0; i < depth / 2; i += kLanes) {
    const Floats low = hn::LoadU(kF, work + i);
    const Floats high = hn::LoadU(kF, work + (depth / 2) + i);
    sums = hn::Max(sums, one_sided_sum(low, high, hn::Reverse2(kF, low), hn::Reverse2(kF, high)));
  }
  const float largest = hn::ReduceMax(kF, sums);
  const Floats factor = splat(factor_to(kWeightLimit, largest));
  for (std::size_t i = 0; i < depth; i += 4 * kLanes) {
    hn::StoreU(to_bytes(work + i, factor), ByteTag(), out + i);
  }
  return largest / kWeightLimit;
}

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
