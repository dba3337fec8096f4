// cl_khr_kernel_clock. The processor's time-stamp counter serves every scope.
#include "library.h"

#define DEFINE_CLOCK(scope)                     \
  BUILTIN ulong clock_read_##scope(void) {      \
    return __builtin_readcyclecounter();        \
  }                                             \
  BUILTIN uint2 clock_read_hilo_##scope(void) { \
    return as_uint2(clock_read_##scope());      \
  }

DEFINE_CLOCK(device)
DEFINE_CLOCK(work_group)
DEFINE_CLOCK(sub_group)
