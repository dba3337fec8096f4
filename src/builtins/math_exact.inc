// The part of math_exact.cl that reads the same for float and double.

BUILTIN Real fabs(Real x) {
  return ABS(x);
}

BUILTIN Real copysign(Real x, Real y) {
  return COPY_SIGN(x, y);
}

BUILTIN Real sqrt(Real x) {
  return SQRT(x);
}

BUILTIN Real fma(Real a, Real b, Real c) {
  return FUSED(a, b, c);
}

BUILTIN Real mad(Real a, Real b, Real c) {
  return multiplyAdd(a, b, c);
}

BUILTIN Real ceil(Real x) {
  return __builtin_elementwise_ceil(x);
}

BUILTIN Real floor(Real x) {
  return __builtin_elementwise_floor(x);
}

BUILTIN Real trunc(Real x) {
  return __builtin_elementwise_trunc(x);
}

BUILTIN Real rint(Real x) {
  return NEAREST(x);
}

BUILTIN Real round(Real x) {
  const Real justBelowHalf = AS_REAL(bitsOf((Real)0.5) - 1);
  return trunc(x + COPY_SIGN(justBelowHalf, x));
}

// Unlike llvm.minnum, these treat a signalling NaN as any other.
BUILTIN Real fmin(Real x, Real y) {
  const Real smaller = x < y ? x : y;
  return y != y ? x : smaller;
}

BUILTIN Real fmax(Real x, Real y) {
  const Real larger = x > y ? x : y;
  return y != y ? x : larger;
}

BUILTIN Real maxmag(Real x, Real y) {
  return ABS(x) > ABS(y) ? x : ABS(y) > ABS(x) ? y : fmax(x, y);
}

BUILTIN Real minmag(Real x, Real y) {
  return ABS(x) < ABS(y) ? x : ABS(y) < ABS(x) ? y : fmin(x, y);
}

BUILTIN Real fdim(Real x, Real y) {
  return x <= y ? 0 : x - y;
}

BUILTIN Real fract(Real x, Real* whole) {
  const Real justBelowOne = AS_REAL(bitsOf((Real)1) - 1);
  const Real fraction = x - floor(x);
  *whole = floor(x);
  if (ABS(x) == INFINITY || x == 0) return COPY_SIGN((Real)0, x);
  return justBelowOne < fraction ? justBelowOne : fraction;
}

BUILTIN Real modf(Real x, Real* whole) {
  *whole = trunc(x);
  return COPY_SIGN(ABS(x) == INFINITY ? 0 : x - trunc(x), x);
}

BUILTIN Real frexp(Real x, int* exponent) {
  const bool denormal = ABS(x) < SMALLEST_NORMAL;
  const Real normal = denormal ? x * powerOfTwo((RealBits)MANTISSA_BITS) : x;
  const int biased = bitsOf(ABS(normal)) >> MANTISSA_BITS;
  const Real fraction = AS_REAL((bitsOf(normal) & ~bitsOf((Real)INFINITY)) | bitsOf((Real)0.5));

  const bool ordinary = isFinite(x) && x != 0;
  *exponent = ordinary ? biased - (MAX_EXPONENT - 1) - (denormal ? MANTISSA_BITS : 0) : 0;
  return ordinary ? fraction : x;
}

BUILTIN int ilogb(Real x) {
  int exponent;
  frexp(x, &exponent);
  return x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : isFinite(x) ? exponent - 1 : INT_MAX;
}

BUILTIN Real logb(Real x) {
  return x == 0 ? -INFINITY : isFinite(x) ? ilogb(x) : ABS(x);
}

// Three powers of two can scale any number to any other. The first two stop short of the denormal
// range, unless the result is zero anyway, so that only the last product rounds.
BUILTIN Real ldexp(Real x, int n) {
  const int lowest = 1 - MAX_EXPONENT;
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const int step = n > MAX_EXPONENT ? MAX_EXPONENT : n < lowest ? lowest + MANTISSA_BITS + 1 : 0;
    x *= powerOfTwo((RealBits)step);
    n -= step;
  }
  n = n > MAX_EXPONENT ? MAX_EXPONENT : n < lowest ? lowest : n;
  return x * powerOfTwo((RealBits)n);
}

// Divides the mantissas as integers, as many bits at a time as fit. Needs x >= y > 0, both finite.
HELPER Real longDivision(Real x, Real y, uint* lowQuotient) {
  const Real toInteger = powerOfTwo((RealBits)MANTISSA_BITS + 1);
  int xExponent;
  int yExponent;
  ulong rest = (RealBits)(frexp(x, &xExponent) * toInteger);
  const ulong divisor = (RealBits)(frexp(y, &yExponent) * toInteger);

  ulong quotient = 0;
  for (int left = xExponent - yExponent; left > 0;) {
    const int step = __builtin_elementwise_min(left, 63 - MANTISSA_BITS);
    rest <<= step;
    quotient = (quotient << step) + rest / divisor;
    rest %= divisor;
    left -= step;
  }
  *lowQuotient = quotient;
  return ldexp((Real)(RealBits)rest, yExponent - MANTISSA_BITS - 1);
}

// Returns the remainder of two magnitudes, with the quotient rounded toward zero.
HELPER Real truncatedRemainder(Real x, Real y, uint* lowQuotient) {
  const bool defined = x < INFINITY && y > 0;
  const Real estimate = trunc(x / y);
  const bool small = estimate < 0x1p23f;

  // The estimate can be one too large, and the rest is exact either way.
  Real rest = x < y ? x : FUSED(-estimate, y, x);
  *lowQuotient = (int)(small ? estimate : 0) - (rest < 0);
  rest = rest < 0 ? rest + y : rest;

  if (RARELY(defined && !small)) rest = longDivision(x, y, lowQuotient);
  return defined ? rest : NAN;
}

BUILTIN Real fmod(Real x, Real y) {
  uint quotient;
  return COPY_SIGN(truncatedRemainder(ABS(x), ABS(y), &quotient), x);
}

BUILTIN Real remquo(Real x, Real y, int* lowQuotient) {
  uint quotient;
  const Real rest = truncatedRemainder(ABS(x), ABS(y), &quotient);
  const Real toNext = ABS(y) - rest;
  const bool roundsUp = rest > toNext || (rest == toNext && quotient % 2 == 1);

  const int magnitude = rest == rest ? (quotient + roundsUp) & 0x7f : 0;
  *lowQuotient = (bitsOf(x) ^ bitsOf(y)) < 0 ? -magnitude : magnitude;
  return flipSign(roundsUp ? -toNext : rest, bitsOf(x));
}

BUILTIN Real remainder(Real x, Real y) {
  int quotient;
  return remquo(x, y, &quotient);
}
