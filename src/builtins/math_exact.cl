// Mathematical functions whose result is exact or correctly rounded.
#include "math.h"

#define REAL_TEMPLATE "math_exact.inc"
#include "real.h"

BUILTIN float nan(uint code) {
  return as_float(code | 0x7fc00000);
}

BUILTIN double nan(ulong code) {
  return as_double(code | 0x7ff8000000000000);
}

BUILTIN half nan(ushort code) {
  return as_half((ushort)(code | 0x7e00));
}

#define DEFINE_NEXTAFTER(T, Bits)                                                \
  BUILTIN T nextafter(T x, T y) {                                                \
    const Bits step = (y > x) == (x > 0) ? 1 : -1;                               \
    const T smallest = COPY_SIGN(as_##T((Bits)1), y);                            \
    const T neighbour = x == 0 ? smallest : as_##T((Bits)(as_##Bits(x) + step)); \
    return __builtin_isunordered(x, y) ? x + y : x == y ? y : neighbour;         \
  }

DEFINE_NEXTAFTER(half, short)
DEFINE_NEXTAFTER(float, int)
DEFINE_NEXTAFTER(double, long)

// Double holds the product exactly, and the sum too unless one term is too small to matter.
BUILTIN half fma(half a, half b, half c) {
  return convert_half((double)(float)a * (float)b + (float)c);
}

BUILTIN half fract(half x, half* whole) {
  float wide;
  const half fraction = fract((float)x, &wide);
  *whole = wide;
  return fraction == 1 ? 0x1.ffcp-1h : fraction;
}

BUILTIN half modf(half x, half* whole) {
  float wide;
  const half fraction = modf((float)x, &wide);
  *whole = wide;
  return fraction;
}
