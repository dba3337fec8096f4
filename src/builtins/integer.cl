// Integer functions, with cl_khr_extended_bit_ops and cl_khr_integer_dot_product.
#include "library.h"

#define DEFINE_FOR_EITHER_SIGN(T, U)            \
  BUILTIN T min(T x, T y) {                     \
    return __builtin_elementwise_min(x, y);     \
  }                                             \
  BUILTIN T max(T x, T y) {                     \
    return __builtin_elementwise_max(x, y);     \
  }                                             \
  BUILTIN T clamp(T x, T low, T high) {         \
    return min(max(x, low), high);              \
  }                                             \
  BUILTIN U abs(T x) {                          \
    return x < 0 ? -(U)x : (U)x;                \
  }                                             \
  BUILTIN U abs_diff(T x, T y) {                \
    return (U)max(x, y) - (U)min(x, y);         \
  }                                             \
  BUILTIN T add_sat(T x, T y) {                 \
    return __builtin_elementwise_add_sat(x, y); \
  }                                             \
  BUILTIN T sub_sat(T x, T y) {                 \
    return __builtin_elementwise_sub_sat(x, y); \
  }                                             \
  BUILTIN T hadd(T x, T y) {                    \
    return (x & y) + ((x ^ y) >> 1);            \
  }                                             \
  BUILTIN T rhadd(T x, T y) {                   \
    return (x | y) - ((x ^ y) >> 1);            \
  }                                             \
  BUILTIN T mad_hi(T x, T y, T z) {             \
    return (U)mul_hi(x, y) + (U)z;              \
  }

#define DEFINE_FOR_BOTH_SIGNS(T) DEFINE_FOR_EITHER_SIGN(T, u##T) DEFINE_FOR_EITHER_SIGN(u##T, u##T)
FOR_SIGNED(DEFINE_FOR_BOTH_SIGNS)

#define DEFINE_BY_WIDENING(T, U, Wide, lowest, highest)                                 \
  BUILTIN T mul_hi(T x, T y) {                                                          \
    return ((Wide)x * (Wide)y) >> BITS(T);                                              \
  }                                                                                     \
  BUILTIN Wide upsample(T high, U low) {                                                \
    return ((Wide)high << BITS(T)) | low;                                               \
  }                                                                                     \
  BUILTIN T mad_sat(T x, T y, T z) {                                                    \
    return clamp((Wide)((Wide)x * (Wide)y + (Wide)z), (Wide)(lowest), (Wide)(highest)); \
  }

DEFINE_BY_WIDENING(char, uchar, short, CHAR_MIN, CHAR_MAX)
DEFINE_BY_WIDENING(uchar, uchar, ushort, 0, UCHAR_MAX)
DEFINE_BY_WIDENING(short, ushort, int, SHRT_MIN, SHRT_MAX)
DEFINE_BY_WIDENING(ushort, ushort, uint, 0, USHRT_MAX)
DEFINE_BY_WIDENING(int, uint, long, INT_MIN, INT_MAX)
DEFINE_BY_WIDENING(uint, uint, ulong, 0, UINT_MAX)

// No vector unit has the high half of a 64-bit product, so it is built from four 32-bit products.
BUILTIN ulong mul_hi(ulong x, ulong y) {
  const ulong xLow = (uint)x;
  const ulong yLow = (uint)y;
  const ulong first = (x >> 32) * yLow + ((xLow * yLow) >> 32);
  const ulong second = xLow * (y >> 32) + (uint)first;
  return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
}

BUILTIN long mul_hi(long x, long y) {
  return mul_hi((ulong)x, (ulong)y) - (x < 0 ? y : 0) - (y < 0 ? x : 0);
}

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z) {
  const ulong sum = add_sat(x * y, z);
  return mul_hi(x, y) == 0 ? sum : ULONG_MAX;
}

BUILTIN long mad_sat(long x, long y, long z) {
  const ulong low = (ulong)x * (ulong)y + (ulong)z;
  const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}

// Operands beyond 24 bits give a result of the implementation's choice: here, the full product.
BUILTIN uint mul24(uint x, uint y) {
  return x * y;
}

BUILTIN uint mad24(uint x, uint y, uint z) {
  return x * y + z;
}

#define DEFINE_BIT_OPERATIONS(T)                                                             \
  BUILTIN u##T clz(u##T x) {                                                                 \
    return __builtin_clzg(x, (int)BITS(T));                                                  \
  }                                                                                          \
  BUILTIN u##T ctz(u##T x) {                                                                 \
    return __builtin_ctzg(x, (int)BITS(T));                                                  \
  }                                                                                          \
  BUILTIN u##T popcount(u##T x) {                                                            \
    return __builtin_popcountg(x);                                                           \
  }                                                                                          \
  BUILTIN u##T rotate(u##T x, u##T count) {                                                  \
    return __builtin_elementwise_fshl(x, x, count);                                          \
  }                                                                                          \
  BUILTIN u##T bit_reverse(u##T x) {                                                         \
    return __builtin_elementwise_bitreverse(x);                                              \
  }                                                                                          \
                                                                                             \
  BUILTIN u##T bitfield_insert(u##T base, u##T insert, uint offset, uint count) {            \
    const u##T ones = count < BITS(T) ? ((u##T)1 << count) - 1 : -1;                         \
    return (base & ~(ones << offset)) | ((insert & ones) << offset);                         \
  }                                                                                          \
  BUILTIN u##T bitfield_extract_unsigned(u##T base, uint offset, uint count) {               \
    return count == 0 ? 0 : (u##T)(base << (BITS(T) - offset - count)) >> (BITS(T) - count); \
  }                                                                                          \
  BUILTIN T bitfield_extract_signed(u##T base, uint offset, uint count) {                    \
    return count == 0 ? 0 : (T)(base << (BITS(T) - offset - count)) >> (BITS(T) - count);    \
  }
FOR_SIGNED(DEFINE_BIT_OPERATIONS)

#define DEFINE_DOT(Result, A, B, signs)                                                 \
  BUILTIN Result dot(A##4 a, B##4 b) {                                                  \
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                               \
  }                                                                                     \
  BUILTIN Result dot_acc_sat(A##4 a, B##4 b, Result sum) {                              \
    return add_sat(dot(a, b), sum);                                                     \
  }                                                                                     \
  BUILTIN Result dot_4x8packed_##signs##_##Result(uint a, uint b) {                     \
    return dot(UNPACK(A, a), UNPACK(B, b));                                             \
  }                                                                                     \
  BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result sum) { \
    return dot_acc_sat(UNPACK(A, a), UNPACK(B, b), sum);                                \
  }
#define UNPACK(T, word) (T##4)((T)(word), (T)((word) >> 8), (T)((word) >> 16), (T)((word) >> 24))

DEFINE_DOT(uint, uchar, uchar, uu)
DEFINE_DOT(int, char, char, ss)
DEFINE_DOT(int, uchar, char, us)
DEFINE_DOT(int, char, uchar, su)

// These replace the above where the processor has an instruction for them.
#define DEFINE_DOTTING(Result, T, signs)                                                          \
  BUILTIN Result __dotting_dot_4x8packed_##signs##_##Result(uint a, uint b) {                     \
    return __heddle_dot_##signs(a, b);                                                            \
  }                                                                                               \
  BUILTIN Result __dotting_dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result sum) { \
    return add_sat(__heddle_dot_##signs(a, b), sum);                                              \
  }                                                                                               \
  BUILTIN Result __dotting_dot(T##4 a, T##4 b) {                                                  \
    return __heddle_dot_##signs(as_uint(a), as_uint(b));                                          \
  }                                                                                               \
  BUILTIN Result __dotting_dot_acc_sat(T##4 a, T##4 b, Result sum) {                              \
    return add_sat(__dotting_dot(a, b), sum);                                                     \
  }

DEFINE_DOTTING(uint, uchar, uu)
DEFINE_DOTTING(int, char, ss)

// Without these, mixed signs would fall back on the unsigned form.
#define KEEP_MIXED(A, B)                                       \
  BUILTIN int __dotting_dot(A##4 a, B##4 b) {                  \
    return dot(a, b);                                          \
  }                                                            \
  BUILTIN int __dotting_dot_acc_sat(A##4 a, B##4 b, int sum) { \
    return dot_acc_sat(a, b, sum);                             \
  }

KEEP_MIXED(uchar, char)
KEEP_MIXED(char, uchar)
