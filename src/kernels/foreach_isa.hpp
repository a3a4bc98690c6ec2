#pragma once

// Includes the file that HWY_TARGET_INCLUDE names once more for every `Isa` but the portable one.
// VNNI and AMX are included only if PINNA_KERNEL_MULTIPLIES_BYTES is defined. Other kernels use
// their AVX2 or AVX-512 version there.

#include <hwy/foreach_target.h>

// Highway's own VNNI target would leave out Cascade Lake, and it has none for AVX-VNNI or AMX. So
// its plain targets are compiled again, under other names.
#if defined(PINNA_KERNEL_MULTIPLIES_BYTES) && (HWY_TARGETS & HWY_AVX3)
#pragma push_macro("HWY_ONCE")
#pragma push_macro("HWY_TARGET")
#undef HWY_ONCE
#define HWY_ONCE 0
#define PINNA_TARGET_HAS_VNNI

#undef HWY_TARGET
#define HWY_TARGET HWY_AVX2
#define N_AVX2 N_AVX2_VNNI
#include "kernels/one_more_isa.hpp"
#undef N_AVX2

#undef HWY_TARGET
#define HWY_TARGET HWY_AVX3
#define N_AVX3 N_AVX3_VNNI
#include "kernels/one_more_isa.hpp"
#undef N_AVX3

#define PINNA_TARGET_HAS_AMX
#define N_AVX3 N_AVX3_AMX
#include "kernels/one_more_isa.hpp"
#undef N_AVX3
#undef PINNA_TARGET_HAS_AMX

#undef PINNA_TARGET_HAS_VNNI
#pragma pop_macro("HWY_TARGET")
#pragma pop_macro("HWY_ONCE")
#define PINNA_CHOOSE_AVX_VNNI(name) &N_AVX2_VNNI::name
#define PINNA_CHOOSE_AVX512_VNNI(name) &N_AVX3_VNNI::name
#define PINNA_CHOOSE_AMX(name) &N_AVX3_AMX::name
#else
#define PINNA_CHOOSE_AVX_VNNI(name) HWY_CHOOSE_AVX2(name)
#define PINNA_CHOOSE_AVX512_VNNI(name) HWY_CHOOSE_AVX3(name)
#define PINNA_CHOOSE_AMX(name) HWY_CHOOSE_AVX3(name)
#endif
