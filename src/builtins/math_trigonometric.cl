// Trigonometric functions and their inverses.
#include "math.h"

USE_SLEEF(sin, u10)
USE_SLEEF(cos, u10)
USE_SLEEF(tan, u10)

// Up to here, three or four terms of pi reduce an angle without loss. SLEEF does the rest.
#define HUGE_ANGLE 0x1p19f

// x - n * pi, with terms of pi so short that each product but the last is exact.
HELPER double subtractShortPis(double x, double n) {
  return x - n * 0x1.921fb544p1 - n * 0x1.0b4611a6p-33 - n * 0x1.3198a2ep-68 -
         n * 0x1.b839a252049c1p-103;
}

#define REAL_TEMPLATE "math_trigonometric.inc"
#include "real.h"

BUILTIN half sincos(half x, half* cosine) {
  *cosine = cos((float)x);
  return sin((float)x);
}

BUILTIN float __relaxed_sin(float x) {
  return moderateSin(x);
}

BUILTIN float __relaxed_cos(float x) {
  return moderateCos(x);
}

BUILTIN float __relaxed_sincos(float x, float* cosine) {
  *cosine = moderateCos(x);
  return moderateSin(x);
}

BUILTIN float native_sin(float x) {
  return moderateSin(x);
}

BUILTIN float native_cos(float x) {
  return moderateCos(x);
}

BUILTIN float native_tan(float x) {
  return moderateTan(x);
}

// These are defined up to 2^16.

BUILTIN float half_sin(float x) {
  return moderateSin(x);
}

BUILTIN float half_cos(float x) {
  return moderateCos(x);
}

BUILTIN float half_tan(float x) {
  return moderateTan(x);
}
