// The native_ and half_ functions, apart from the trigonometric ones and native_exp2. Several are
// the full functions, whose usual path is no longer than an approximation would be.
#include "math.h"

// One step of Newton's method gives the 22 bits that programs from GPUs count on. It would spoil
// the estimates of 0 and infinity.
HELPER float refinedRsqrt(float x) {
  const float estimate = __heddle_rough_rsqrt(x);
  const float e = multiplyAdd(-x * estimate, estimate, 1.0f);
  return __builtin_fabsf(e) < 1 ? multiplyAdd(0.5f * estimate, e, estimate) : estimate;
}

#define DEFINE_AS_FULL(prefix, name)    \
  BUILTIN float prefix##name(float x) { \
    return name(x);                     \
  }

#define DEFINE_REDUCED(prefix, exponential)          \
  DEFINE_AS_FULL(prefix, log)                        \
  DEFINE_AS_FULL(prefix, log2)                       \
  DEFINE_AS_FULL(prefix, log10)                      \
  DEFINE_AS_FULL(prefix, sqrt)                       \
  BUILTIN float prefix##exp(float x) {               \
    return exponential(x * M_LOG2E_F);               \
  }                                                  \
  BUILTIN float prefix##exp10(float x) {             \
    return exponential(x * (float)(M_LN10 / M_LN2)); \
  }                                                  \
  BUILTIN float prefix##powr(float x, float y) {     \
    return exponential(y * log2(x));                 \
  }                                                  \
  BUILTIN float prefix##recip(float x) {             \
    return 1 / x;                                    \
  }                                                  \
  BUILTIN float prefix##rsqrt(float x) {             \
    return refinedRsqrt(x);                          \
  }                                                  \
  BUILTIN float prefix##divide(float x, float y) {   \
    return x / y;                                    \
  }

DEFINE_REDUCED(native_, native_exp2)
DEFINE_REDUCED(half_, exp2)
DEFINE_AS_FULL(half_, exp2)
