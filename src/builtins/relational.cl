// Comparisons, classification and selection.
#include "library.h"

// True is 1 for a scalar and -1 for a component of a vector.
#define DEFINE_TEST(name, parameters, condition) \
  BUILTIN int name parameters {                  \
    return condition;                            \
  }                                              \
  BUILTIN int __component_##name parameters {    \
    return -(condition);                         \
  }

#define DEFINE_TESTS(T, Bits, smallestNormal)                                                  \
  DEFINE_TEST(isequal, (T x, T y), x == y)                                                     \
  DEFINE_TEST(isnotequal, (T x, T y), x != y)                                                  \
  DEFINE_TEST(isgreater, (T x, T y), x > y)                                                    \
  DEFINE_TEST(isgreaterequal, (T x, T y), x >= y)                                              \
  DEFINE_TEST(isless, (T x, T y), x < y)                                                       \
  DEFINE_TEST(islessequal, (T x, T y), x <= y)                                                 \
  DEFINE_TEST(islessgreater, (T x, T y), __builtin_islessgreater(x, y))                        \
  DEFINE_TEST(isordered, (T x, T y), !__builtin_isunordered(x, y))                             \
  DEFINE_TEST(isunordered, (T x, T y), __builtin_isunordered(x, y))                            \
  DEFINE_TEST(isnan, (T x), x != x)                                                            \
  DEFINE_TEST(isinf, (T x), __builtin_elementwise_abs(x) == (T)INFINITY)                       \
  DEFINE_TEST(isfinite, (T x), __builtin_elementwise_abs(x) < (T)INFINITY)                     \
  DEFINE_TEST(isnormal, (T x), isfinite(x) & (__builtin_elementwise_abs(x) >= smallestNormal)) \
  DEFINE_TEST(signbit, (T x), as_##Bits(x) < 0)

DEFINE_TESTS(half, short, HALF_MIN)
DEFINE_TESTS(float, int, FLT_MIN)
DEFINE_TESTS(double, long, DBL_MIN)

#define DEFINE_SELECTION(T, Bits)                                          \
  BUILTIN T select(T a, T b, Bits c) {                                     \
    return c != 0 ? b : a;                                                 \
  }                                                                        \
  BUILTIN T __component_select(T a, T b, Bits c) {                         \
    return c < 0 ? b : a;                                                  \
  }                                                                        \
  BUILTIN T bitselect(T a, T b, T c) {                                     \
    const Bits mask = as_##Bits(c);                                        \
    return as_##T((Bits)((as_##Bits(a) & ~mask) | (as_##Bits(b) & mask))); \
  }

DEFINE_SELECTION(char, char)
DEFINE_SELECTION(short, short)
DEFINE_SELECTION(int, int)
DEFINE_SELECTION(long, long)
DEFINE_SELECTION(half, short)
DEFINE_SELECTION(float, int)
DEFINE_SELECTION(double, long)

#define DEFINE_SIGN_REDUCTION(name, T, operator)     \
  BUILTIN int name(T x) {                            \
    return x < 0;                                    \
  }                                                  \
  BUILTIN int name(T##2 x) {                         \
    return name((T)(x.x operator x.y));              \
  }                                                  \
  BUILTIN int name(T##3 x) {                         \
    return name((T)(x.x operator x.y operator x.z)); \
  }                                                  \
  BUILTIN int name(T##4 x) {                         \
    return name(x.lo operator x.hi);                 \
  }                                                  \
  BUILTIN int name(T##8 x) {                         \
    return name(x.lo operator x.hi);                 \
  }                                                  \
  BUILTIN int name(T##16 x) {                        \
    return name(x.lo operator x.hi);                 \
  }

#define DEFINE_ANY_AND_ALL(T) DEFINE_SIGN_REDUCTION(any, T, |) DEFINE_SIGN_REDUCTION(all, T, &)
FOR_SIGNED(DEFINE_ANY_AND_ALL)
