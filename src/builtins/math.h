// What the mathematical functions share.
#pragma once

#include "library.h"

#define ABS __builtin_elementwise_abs
#define COPY_SIGN __builtin_elementwise_copysign
#define FUSED __builtin_elementwise_fma
#define NEAREST __builtin_elementwise_rint
#define SQRT __builtin_elementwise_sqrt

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

#define USE_BINARY_SLEEF(name, accuracy)                                  \
  HEDDLE_PURE float __heddle_sleef_##name##f_##accuracy(float, float);    \
  HEDDLE_PURE double __heddle_sleef_##name##d_##accuracy(double, double); \
  HELPER float sleef_##name(float x, float y) {                           \
    return __heddle_sleef_##name##f_##accuracy(x, y);                     \
  }                                                                       \
  HELPER double sleef_##name(double x, double y) {                        \
    return __heddle_sleef_##name##d_##accuracy(x, y);                     \
  }

HELPER int bitsOf(float x) {
  return as_int(x);
}

HELPER long bitsOf(double x) {
  return as_long(x);
}

#define REAL_TEMPLATE "math.inc"
#include "real.h"
