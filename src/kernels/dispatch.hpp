#pragma once

// Each kernel is written once over Highway and compiled for every `Isa`. Include this header
// before Highway's.

#include "kernels/cpu.hpp"

#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSE4 | HWY_SSSE3)
#elif defined(__aarch64__)
// Highway's three NEON targets stand for plain NEON, the dot product and i8mm.
#define HWY_DISABLED_TARGETS HWY_ALL_SVE
#define HWY_BASELINE_TARGETS (HWY_NEON_WITHOUT_AES | HWY_EMU128 | HWY_SCALAR)
#else
#define HWY_COMPILE_ONLY_STATIC
#endif

namespace pinna::kernels {

template <class Function>
Function* select(Isa isa, Function* portable, std::type_identity_t<Function*> better,
                 std::type_identity_t<Function*> best) {
  if ((isa == Isa::avx512_vnni || isa == Isa::neon_i8mm) && best != nullptr) return best;
  return isa != Isa::portable && better != nullptr ? better : portable;
}

}  // namespace pinna::kernels

#if defined(__aarch64__)
#define PINNA_DISPATCH(isa, name) \
  select(isa, &HWY_STATIC_DISPATCH(name), HWY_CHOOSE_NEON(name), HWY_CHOOSE_NEON_BF16(name))
#else
#define PINNA_DISPATCH(isa, name) \
  select(isa, &HWY_STATIC_DISPATCH(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name))
#endif
