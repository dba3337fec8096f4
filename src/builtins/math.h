// What the mathematical functions share.
#pragma once

#include "library.h"

#define ABS __builtin_elementwise_abs
#define COPY_SIGN __builtin_elementwise_copysign
#define FUSED __builtin_elementwise_fma
#define NEAREST __builtin_elementwise_rint
#define SQRT __builtin_elementwise_sqrt

// Coefficients go from the lowest power up. Unless a comment says otherwise, they minimize the
// greatest relative error of the function's result over the interval that is named.
#define POLYNOMIAL(x, ...)                                         \
  ({                                                               \
    const __typeof__(x) coefficients[] = {__VA_ARGS__};            \
    polynomial(x, coefficients, sizeof(coefficients) / sizeof(x)); \
  })

// Adding this rounds a number to an integer, which then is in the low bits of the sum.
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)

#define SMALLEST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)

// Declares `sleef_<name>` for float and double.
#define USE_SLEEF(name, accuracy)                                 \
  HEDDLE_PURE float __heddle_sleef_##name##f_##accuracy(float);   \
  HEDDLE_PURE double __heddle_sleef_##name##d_##accuracy(double); \
  HELPER float sleef_##name(float x) {                            \
    return __heddle_sleef_##name##f_##accuracy(x);                \
  }                                                               \
  HELPER double sleef_##name(double x) {                          \
    return __heddle_sleef_##name##d_##accuracy(x);                \
  }

HELPER int bitsOf(float x) {
  return as_int(x);
}

HELPER long bitsOf(double x) {
  return as_long(x);
}

#define REAL_TEMPLATE "math.inc"
#include "real.h"
