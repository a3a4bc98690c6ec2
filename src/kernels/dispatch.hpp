#pragma once

// Each kernel is written once over Highway and compiled for every `Isa`. Include this header
// before Highway's.

#include <initializer_list>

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

/// Picks a kernel's version for `isa`. `others` are in the order of `Isa`, and a null one, which
/// was not compiled, falls back to `portable`.
template <class Function>
Function* select(Isa isa, Function* portable,
                 std::initializer_list<std::type_identity_t<Function*>> others) {
  Function* own = isa == Isa::portable ? nullptr : others.begin()[static_cast<int>(isa) - 1];
  return own != nullptr ? own : portable;
}

}  // namespace pinna::kernels

#define PINNA_DISPATCH(isa, name)                                                        \
  select(isa, &HWY_STATIC_DISPATCH(name),                                                \
         {HWY_CHOOSE_AVX2(name), PINNA_CHOOSE_AVX_VNNI(name), HWY_CHOOSE_AVX3(name),     \
          PINNA_CHOOSE_AVX512_VNNI(name), PINNA_CHOOSE_AMX(name), HWY_CHOOSE_NEON(name), \
          HWY_CHOOSE_NEON_BF16(name)})
