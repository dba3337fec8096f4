// The helpers of math.h that read the same for float and double.

// `n` must be the exponent of a normal number. An int gives a float, and a long a double.
HELPER Real powerOfTwo(RealBits n) {
  return AS_REAL((n + MAX_EXPONENT) << MANTISSA_BITS);
}

// Negates x if `sign` is negative.
HELPER Real flipSign(Real x, RealBits sign) {
  return AS_REAL(bitsOf(x) ^ (sign & bitsOf((Real)-0.0)));
}

HELPER bool isFinite(Real x) {
  return ABS(x) < INFINITY;
}

// The lowest bit of an integer that ROUNDER was added to, as a sign for flipSign.
HELPER RealBits signIfOdd(Real rounded) {
  return bitsOf(rounded) << (BITS(Real) - 1);
}

// What rounding took from `product`, which is a * b.
HELPER Real productError(Real a, Real b, Real product) {
  if (__heddle_has_fma()) return FUSED(a, b, -product);

  const RealBits upperHalf = (RealBits)-1 << (MANTISSA_BITS / 2 + 1);
  const Real aHigh = AS_REAL(bitsOf(a) & upperHalf);
  const Real bHigh = AS_REAL(bitsOf(b) & upperHalf);
  const Real aLow = a - aHigh;
  const Real bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}
