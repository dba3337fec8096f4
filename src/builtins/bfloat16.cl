// cl_intel_bfloat16_conversions. A bfloat16 is the upper half of a float.
#include "library.h"

// Rounds to nearest even. A NaN stays one even if only its lower half was set.
BUILTIN ushort intel_convert_bfloat16_as_ushort(float x) {
  const uint bits = as_uint(x);
  const bool isNan = (bits & 0x7FFFFFFF) > 0x7F800000;
  return (isNan ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

BUILTIN float intel_convert_as_bfloat16_float(ushort bits) {
  return as_float((uint)bits << 16);
}

// The linker spreads these over the components.
#define DEFINE_FOR_VECTORS(N)                                          \
  BUILTIN ushort intel_convert_bfloat16##N##_as_ushort##N(float x) {   \
    return intel_convert_bfloat16_as_ushort(x);                        \
  }                                                                    \
  BUILTIN float intel_convert_as_bfloat16##N##_float##N(ushort bits) { \
    return intel_convert_as_bfloat16_float(bits);                      \
  }

DEFINE_FOR_VECTORS(2)
DEFINE_FOR_VECTORS(3)
DEFINE_FOR_VECTORS(4)
DEFINE_FOR_VECTORS(8)
DEFINE_FOR_VECTORS(16)

// SYCL's device library has these too, but DPC++ does not always link it.
ushort __devicelib_ConvertFToBF16INTEL(const float* x) {
  return intel_convert_bfloat16_as_ushort(*x);
}

float __devicelib_ConvertBF16ToFINTEL(const ushort* bits) {
  return intel_convert_as_bfloat16_float(*bits);
}

#define DEFINE_FOR_ARRAYS(N)                                                  \
  void __devicelib_ConvertFToBF16INTELVec##N(const float* from, ushort* to) { \
    for (int i = 0; i < N; ++i)                                               \
      to[i] = intel_convert_bfloat16_as_ushort(from[i]);                      \
  }                                                                           \
  void __devicelib_ConvertBF16ToFINTELVec##N(const ushort* from, float* to) { \
    for (int i = 0; i < N; ++i)                                               \
      to[i] = intel_convert_as_bfloat16_float(from[i]);                       \
  }

DEFINE_FOR_ARRAYS(1)
DEFINE_FOR_ARRAYS(2)
DEFINE_FOR_ARRAYS(3)
DEFINE_FOR_ARRAYS(4)
DEFINE_FOR_ARRAYS(8)
DEFINE_FOR_ARRAYS(16)
