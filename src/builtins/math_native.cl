// The native_ and half_ functions, apart from the trigonometric ones. Most are the full functions,
// whose usual path is no longer than an approximation would be.
#include "math.h"

#define DEFINE_AS_FULL(name)             \
  BUILTIN float native_##name(float x) { \
    return name(x);                      \
  }                                      \
  BUILTIN float half_##name(float x) {   \
    return name(x);                      \
  }

DEFINE_AS_FULL(exp)
DEFINE_AS_FULL(exp2)
DEFINE_AS_FULL(exp10)
DEFINE_AS_FULL(log)
DEFINE_AS_FULL(log2)
DEFINE_AS_FULL(log10)
DEFINE_AS_FULL(sqrt)

#define DEFINE_APPROXIMATIONS(prefix)              \
  BUILTIN float prefix##recip(float x) {           \
    return __heddle_rough_reciprocal(x);           \
  }                                                \
  BUILTIN float prefix##rsqrt(float x) {           \
    return __heddle_rough_rsqrt(x);                \
  }                                                \
  BUILTIN float prefix##divide(float x, float y) { \
    return x / y;                                  \
  }                                                \
  BUILTIN float prefix##powr(float x, float y) {   \
    return exp2(y * log2(x));                      \
  }

DEFINE_APPROXIMATIONS(native_)
DEFINE_APPROXIMATIONS(half_)
