// What the GPU's special function units and timers compute.
#include "nvptx.h"

HEDDLE_PURE float roughExp2(float) INTRINSIC("ex2.approx.ftz.f32");
HEDDLE_PURE float closeExp2(float) INTRINSIC("ex2.approx.f32");
HEDDLE_PURE float roughLog2(float) INTRINSIC("lg2.approx.ftz.f");
HEDDLE_PURE float roughSin(float) INTRINSIC("sin.approx.ftz.f");
HEDDLE_PURE float roughCos(float) INTRINSIC("cos.approx.ftz.f");
HEDDLE_PURE float roughReciprocal(float) INTRINSIC("rcp.approx.ftz.f");
HEDDLE_PURE float roughRsqrt(float) INTRINSIC("rsqrt.approx.ftz.f");
HEDDLE_PURE float closeRsqrt(float) INTRINSIC("rsqrt.approx.f");
HEDDLE_PURE float closeSqrt(float) INTRINSIC("sqrt.approx.f");

float OWN(__heddle_rough_rsqrt)(float x) {
  return roughRsqrt(x);
}

#define DEFINE(name, expression)     \
  BUILTIN float OWN(name)(float x) { \
    return expression;               \
  }

// The units are good to 2 ulp, which is enough for these.
DEFINE(rsqrt, closeRsqrt(x))
DEFINE(exp2, closeExp2(x))

DEFINE(native_exp2, roughExp2(x))
DEFINE(native_exp, roughExp2(x* M_LOG2E_F))
DEFINE(native_exp10, roughExp2(x*(float)(M_LN10 / M_LN2)))
DEFINE(native_log2, roughLog2(x))
DEFINE(native_log, roughLog2(x) * M_LN2_F)
DEFINE(native_log10, roughLog2(x) * (float)(M_LN2 / M_LN10))
DEFINE(native_sin, roughSin(x))
DEFINE(native_cos, roughCos(x))
DEFINE(native_tan, roughSin(x) * roughReciprocal(roughCos(x)))
DEFINE(native_recip, roughReciprocal(x))
DEFINE(native_rsqrt, roughRsqrt(x))
DEFINE(native_sqrt, closeSqrt(x))

BUILTIN float OWN(native_divide)(float x, float y) {
  return x * roughReciprocal(y);
}

BUILTIN float OWN(native_powr)(float x, float y) {
  return roughExp2(y * roughLog2(x));
}

// The cycle counter differs between multiprocessors.
BUILTIN ulong OWN(clock_read_device)(void) {
  return __builtin_readsteadycounter();
}

BUILTIN uint2 OWN(clock_read_hilo_device)(void) {
  return as_uint2(OWN(clock_read_device)());
}
