// Unpacks 4-bit weights to the 8-bit panels that a product reads.
#if defined(PINNA_KERNELS_NIBBLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_NIBBLES_INL
#undef PINNA_KERNELS_NIBBLES_INL
#else
#define PINNA_KERNELS_NIBBLES_INL
#endif

#include <hwy/cache_control.h>

#include "kernels/chunks-inl.hpp"
#include "kernels/nibbles.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

/// Loads one lookup table into each 128-bit block of a vector. `numbers` are the tables' indices.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_tables(Tag tag, const std::uint8_t* numbers) {
  if constexpr (hn::MaxLanes(Tag()) == kNibbleLevels) {
    return hn::Load(tag, kNibbleTable[*numbers].data());
  } else {
    constexpr hn::Half<Tag> kHalf;
    return hn::Combine(tag, load_tables(kHalf, numbers + (hn::MaxLanes(kHalf) / kNibbleLevels)),
                       load_tables(kHalf, numbers));
  }
}

HWY_INLINE void unpack_int4_panel(const std::uint8_t* nibbles, std::size_t depth,
                                  std::uint8_t* out) {
  constexpr UnsignedByteTag kBytes;
  const std::uint8_t* numbers = nibbles + (depth / 8 * kQuadBytes);
  for (std::size_t pair = 0; pair < depth / 8; ++pair) {
    hwy::Prefetch(nibbles + 1024);
    PINNA_UNROLL for (std::size_t at = 0; at < kQuadBytes; at += kQuad * kLanes) {
      const Unsigned tables = hn::Sub(load_tables(kBytes, numbers + (at / kNibbleLevels)),
                                      hn::Set(kBytes, kWeightZeroPoint - kStoredZeroPoint));
      const Unsigned both = hn::Load(kBytes, nibbles + at);
      const Unsigned low = hn::And(both, hn::Set(kBytes, 15));
      hn::Store(hn::TableLookupBytes(tables, low), kBytes, out + at);
      hn::Store(hn::TableLookupBytes(tables, hn::ShiftRight<4>(both)), kBytes,
                out + kQuadBytes + at);
    }
    nibbles += kQuadBytes;
    numbers += kQuadBytes / kNibbleLevels;
    out += 2 * kQuadBytes;
  }
}

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
