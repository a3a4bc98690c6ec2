#pragma once

// Includes the file that HWY_TARGET_INCLUDE names once more for every `Isa` but the portable one.
// AMX is included only if PINNA_KERNEL_USES_AMX is defined. Other kernels use their VNNI version.

#include <hwy/foreach_target.h>

// Highway's own VNNI target would leave out Cascade Lake, and it has none for AMX. So its plain
// AVX-512 target is compiled again, under other names.
#if HWY_TARGETS & HWY_AVX3
#pragma push_macro("HWY_ONCE")
#pragma push_macro("HWY_TARGET")
#undef HWY_ONCE
#undef HWY_TARGET
#define HWY_ONCE 0
#define HWY_TARGET HWY_AVX3
#define PINNA_TARGET_HAS_VNNI

#define N_AVX3 N_AVX3_VNNI
#include "kernels/one_more_isa.hpp"
#undef N_AVX3
#define PINNA_CHOOSE_VNNI(name) &N_AVX3_VNNI::name

#ifdef PINNA_KERNEL_USES_AMX
#define PINNA_TARGET_HAS_AMX
#define N_AVX3 N_AVX3_AMX
#include "kernels/one_more_isa.hpp"
#undef N_AVX3
#undef PINNA_TARGET_HAS_AMX
#define PINNA_CHOOSE_AMX(name) &N_AVX3_AMX::name
#else
#define PINNA_CHOOSE_AMX(name) PINNA_CHOOSE_VNNI(name)
#endif

#undef PINNA_TARGET_HAS_VNNI
#pragma pop_macro("HWY_TARGET")
#pragma pop_macro("HWY_ONCE")
#else
#define PINNA_CHOOSE_VNNI(name) nullptr
#define PINNA_CHOOSE_AMX(name) nullptr
#endif
