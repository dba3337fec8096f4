// Functions that SLEEF computes.
#include "math.h"

#define DEFINE_BY_SLEEF(name, accuracy) \
  USE_SLEEF(name, accuracy)             \
  BUILTIN float name(float x) {         \
    return sleef_##name(x);             \
  }                                     \
  BUILTIN double name(double x) {       \
    return sleef_##name(x);             \
  }
#define DEFINE_BY_BINARY_SLEEF(name, accuracy) \
  USE_BINARY_SLEEF(name, accuracy)             \
  BUILTIN float name(float x, float y) {       \
    return sleef_##name(x, y);                 \
  }                                            \
  BUILTIN double name(double x, double y) {    \
    return sleef_##name(x, y);                 \
  }
DEFINE_BY_SLEEF(exp, u10)
DEFINE_BY_SLEEF(exp2, u10)
DEFINE_BY_SLEEF(exp10, u10)
DEFINE_BY_SLEEF(expm1, u10)
DEFINE_BY_SLEEF(log, u10)
DEFINE_BY_SLEEF(log2, u10)
DEFINE_BY_SLEEF(log10, u10)
DEFINE_BY_SLEEF(log1p, u10)
DEFINE_BY_SLEEF(sin, u10)
DEFINE_BY_SLEEF(cos, u10)
DEFINE_BY_SLEEF(tan, u10)
DEFINE_BY_SLEEF(asin, u10)
DEFINE_BY_SLEEF(acos, u10)
DEFINE_BY_SLEEF(atan, u10)
DEFINE_BY_SLEEF(sinh, u10)
DEFINE_BY_SLEEF(cosh, u10)
DEFINE_BY_SLEEF(tanh, u10)
DEFINE_BY_SLEEF(asinh, u10)
DEFINE_BY_SLEEF(acosh, u10)
DEFINE_BY_SLEEF(atanh, u10)
DEFINE_BY_SLEEF(cbrt, u10)
DEFINE_BY_SLEEF(erf, u10)
DEFINE_BY_SLEEF(tgamma, u10)
DEFINE_BY_SLEEF(lgamma, u10)
DEFINE_BY_SLEEF(erfc, u15)
DEFINE_BY_BINARY_SLEEF(pow, u10)
DEFINE_BY_BINARY_SLEEF(atan2, u10)
DEFINE_BY_BINARY_SLEEF(hypot, u05)

BUILTIN float rsqrt(float x) {
  return 1 / SQRT(x);
}
BUILTIN double rsqrt(double x) {
  return 1 / SQRT(x);
}
