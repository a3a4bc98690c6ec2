#pragma once

// Includes the file that HWY_TARGET_INCLUDE names once more for every `Isa` but the portable one.

#include <hwy/foreach_target.h>

// Highway's own VNNI target would leave out Cascade Lake. So its plain AVX-512 target is compiled a
// second time, under another name.
#if HWY_TARGETS & HWY_AVX3
#pragma push_macro("HWY_ONCE")
#pragma push_macro("HWY_TARGET")
#undef HWY_ONCE
#undef HWY_TARGET
#define HWY_ONCE 0
#define HWY_TARGET HWY_AVX3
#define N_AVX3 N_AVX3_VNNI
#define PINNA_TARGET_HAS_VNNI
#include HWY_TARGET_INCLUDE
#undef PINNA_TARGET_HAS_VNNI
#undef N_AVX3
#ifdef HWY_TARGET_TOGGLE
#undef HWY_TARGET_TOGGLE
#else
#define HWY_TARGET_TOGGLE
#endif
#pragma pop_macro("HWY_TARGET")
#pragma pop_macro("HWY_ONCE")
#define PINNA_CHOOSE_VNNI(name) &N_AVX3_VNNI::name
#else
#define PINNA_CHOOSE_VNNI(name) nullptr
#endif
