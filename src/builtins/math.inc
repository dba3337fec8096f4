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
