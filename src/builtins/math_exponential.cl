// Exponentials, logarithms, powers, roots and hyperbolic functions.
#include "math.h"

#define REAL_TEMPLATE "math_exponential.inc"
#include "real.h"

#define REAL_TEMPLATE "math_logarithm.inc"
#include "real.h"

#define REAL_TEMPLATE "math_power.inc"
#include "real.h"

BUILTIN float __relaxed_powr(float x, float y) {
  return exp2(y * log2(x));
}

BUILTIN float __relaxed_pow(float x, float y) {
  if (y == 2) return x * x;
  const float magnitude = y == 0 ? 1 : __relaxed_powr(ABS(x), y);
  return flipSign(magnitude, isOddInteger(y) ? bitsOf(x) : 0);
}

// 1 - exp(x * p(x)) on [0, 4], which needs no second formula near zero and ends at exactly 1.
BUILTIN float erf(float x) {
  const float a = 4 < ABS(x) ? 4 : ABS(x);
  return COPY_SIGN(boundedExpm1(a * POLYNOMIAL(a, -0x1.20dd76p0f, -0x1.45f26cp-1f, -0x1.a5301ap-4f,
                                               0x1.3d7ecep-6f, -0x1.3f35eap-12f, -0x1.322262p-10f,
                                               0x1.6c1e08p-12f, -0x1.2ac468p-15f)),
                   x);
}
