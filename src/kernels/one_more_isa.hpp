// One pass of foreach_isa.hpp, so it has no guard. The toggle resets the -inl headers' guards.
#include HWY_TARGET_INCLUDE
#ifdef HWY_TARGET_TOGGLE
#undef HWY_TARGET_TOGGLE
#else
#define HWY_TARGET_TOGGLE
#endif
