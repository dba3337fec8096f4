// Exponentials, logarithms, powers, roots, and the hyperbolic and error functions.
#include "math.h"

#define REAL_TEMPLATE "math_exponential.inc"
#include "real.h"

#define REAL_TEMPLATE "math_logarithm.inc"
#include "real.h"

#define REAL_TEMPLATE "math_power.inc"
#include "real.h"

#define REAL_TEMPLATE "math_error.inc"
#include "real.h"

BUILTIN float __relaxed_powr(float x, float y) {
  return exp2(y * log2(x));
}

BUILTIN float __relaxed_pow(float x, float y) {
  if (y == 2) return x * x;
  const float magnitude = y == 0 ? 1 : __relaxed_powr(ABS(x), y);
  return flipSign(magnitude, isOddInteger(y) ? bitsOf(x) : 0);
}

// At the ends of the clamp the exponent field reads as zero and as infinity, so there is no slow
// path.
BUILTIN float native_exp2(float x) {
  x = x < -127 ? -127 : x;
  x = x > 128 ? 128 : x;
  const float rounder = 0x1.8p23f + 127;
  const float rounded = x + rounder;
  return smallExp2(x - (rounded - rounder)) * as_float(bitsOf(rounded) << 23);
}
