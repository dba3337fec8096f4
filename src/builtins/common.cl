// Common and geometric functions.
#include "library.h"

// Each comparison is in the form that a processor has one instruction for.
#define DEFINE_COMMON(T)                                     \
  BUILTIN T min(T x, T y) {                                  \
    return y < x ? y : x;                                    \
  }                                                          \
  BUILTIN T max(T x, T y) {                                  \
    return x < y ? y : x;                                    \
  }                                                          \
  BUILTIN T clamp(T x, T low, T high) {                      \
    return min(high, max(low, x));                           \
  }                                                          \
  BUILTIN T degrees(T x) {                                   \
    return x * (T)(180 / M_PI);                              \
  }                                                          \
  BUILTIN T radians(T x) {                                   \
    return x * (T)(M_PI / 180);                              \
  }                                                          \
  BUILTIN T mix(T x, T y, T a) {                             \
    return multiplyAdd(y - x, a, x);                         \
  }                                                          \
  BUILTIN T step(T edge, T x) {                              \
    return x < edge ? 0 : 1;                                 \
  }                                                          \
                                                             \
  BUILTIN T smoothstep(T from, T to, T x) {                  \
    const T t = clamp((x - from) / (to - from), (T)0, (T)1); \
    return t * t * multiplyAdd(t, (T) - 2, (T)3);            \
  }                                                          \
  BUILTIN T sign(T x) {                                      \
    return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0;          \
  }
FOR_FLOAT_AND_DOUBLE(DEFINE_COMMON)

#define DEFINE_PRODUCTS(T)                           \
  BUILTIN T dot(T a, T b) {                          \
    return a * b;                                    \
  }                                                  \
  BUILTIN T dot(T##2 a, T##2 b) {                    \
    return multiplyAdd(a.y, b.y, a.x * b.x);         \
  }                                                  \
  BUILTIN T dot(T##3 a, T##3 b) {                    \
    return multiplyAdd(a.z, b.z, dot(a.xy, b.xy));   \
  }                                                  \
  BUILTIN T dot(T##4 a, T##4 b) {                    \
    return multiplyAdd(a.w, b.w, dot(a.xyz, b.xyz)); \
  }                                                  \
                                                     \
  BUILTIN T##3 cross(T##3 a, T##3 b) {               \
    return a.yzx * b.zxy - a.zxy * b.yzx;            \
  }                                                  \
  BUILTIN T##4 cross(T##4 a, T##4 b) {               \
    return (T##4)(cross(a.xyz, b.xyz), 0);           \
  }
FOR_FLOAT_AND_DOUBLE(DEFINE_PRODUCTS)

// A sum of squares is right unless it overflowed or is so small that its terms lost bits. Then the
// vector is scaled by a power of two and summed again.
HELPER bool isSafeSum(float sum) {
  return sum >= 0x1p-100f && sum < INFINITY;
}

HELPER bool isSafeSum(double sum) {
  return sum >= 0x1p-960 && sum < INFINITY;
}

HELPER float rescaling(float sum) {
  return sum > 1 ? 0x1p-66f : 0x1p100f;
}

HELPER double rescaling(double sum) {
  return sum > 1 ? 0x1p-514 : 0x1p600;
}

#define DEFINE_LENGTHS(T, V)                                               \
  BUILTIN T length(V p) {                                                  \
    const T sum = dot(p, p);                                               \
    T result = __builtin_elementwise_sqrt(sum);                            \
    if (RARELY(!isSafeSum(sum))) {                                         \
      p *= rescaling(sum);                                                 \
      result = __builtin_elementwise_sqrt(dot(p, p)) / rescaling(sum);     \
    }                                                                      \
    return result;                                                         \
  }                                                                        \
                                                                           \
  BUILTIN V normalize(V p) {                                               \
    T sum = dot(p, p);                                                     \
    if (RARELY(!isSafeSum(sum))) {                                         \
      p *= rescaling(sum);                                                 \
      if (dot(p, p) == INFINITY) {                                         \
        p = __builtin_elementwise_copysign(                                \
            __builtin_elementwise_abs(p) == (V)INFINITY ? (V)1 : (V)0, p); \
      }                                                                    \
      sum = dot(p, p) == 0 ? 1 : dot(p, p);                                \
    }                                                                      \
    return p * rsqrt(sum);                                                 \
  }                                                                        \
                                                                           \
  BUILTIN T distance(V p, V q) {                                           \
    return length(p - q);                                                  \
  }                                                                        \
  BUILTIN T __relaxed_length(V p) {                                        \
    return __builtin_elementwise_sqrt(dot(p, p));                          \
  }                                                                        \
  BUILTIN T __relaxed_distance(V p, V q) {                                 \
    return __relaxed_length(p - q);                                        \
  }

#define DEFINE_ALL_LENGTHS(T)            \
  BUILTIN T length(T p) {                \
    return __builtin_elementwise_abs(p); \
  }                                      \
  BUILTIN T distance(T p, T q) {         \
    return length(p - q);                \
  }                                      \
  BUILTIN T normalize(T p) {             \
    return p > 0 ? 1 : p < 0 ? -1 : p;   \
  }                                      \
  DEFINE_LENGTHS(T, T##2) DEFINE_LENGTHS(T, T##3) DEFINE_LENGTHS(T, T##4)
FOR_FLOAT_AND_DOUBLE(DEFINE_ALL_LENGTHS)

#define DEFINE_FAST_LENGTHS(V)                          \
  BUILTIN float fast_length(V p) {                      \
    return __builtin_elementwise_sqrt(dot(p, p));       \
  }                                                     \
  BUILTIN float fast_distance(V p, V q) {               \
    return fast_length(p - q);                          \
  }                                                     \
  BUILTIN V fast_normalize(V p) {                       \
    const float sum = dot(p, p);                        \
    return p * (sum < FLT_MIN ? 1 : native_rsqrt(sum)); \
  }

DEFINE_FAST_LENGTHS(float)
DEFINE_FAST_LENGTHS(float2)
DEFINE_FAST_LENGTHS(float3)
DEFINE_FAST_LENGTHS(float4)
