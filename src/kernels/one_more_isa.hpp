// One pass of foreach_isa.hpp, and so without a guard. The toggle opens those of the -inl headers.
#include HWY_TARGET_INCLUDE
#ifdef HWY_TARGET_TOGGLE
#undef HWY_TARGET_TOGGLE
#else
#define HWY_TARGET_TOGGLE
#endif
