// The helpers of math.h that read the same for float and double.

// `n` must be the exponent of a normal number. An int gives a float, and a long a double.
HELPER Real powerOfTwo(RealBits n) {
  return AS_REAL((n + MAX_EXPONENT) << MANTISSA_BITS);
}

// Horner's rule over every `stride`th coefficient.
HELPER Real horner(Real x, const Real* coefficients, int count, int stride, Real sum) {
#pragma unroll
  for (int i = count - 1; i >= 0; --i) {
    sum = multiplyAdd(sum, x, coefficients[i * stride]);
  }
  return sum;
}

// Horner's rule is one long dependence chain, so a long polynomial evaluates its even and odd terms
// in parallel. The first two terms decide the rounding error, and are still added in order.
HELPER Real polynomial(Real x, const Real* coefficients, int count) {
  if (count < 9) return horner(x, coefficients, count - 1, 1, coefficients[count - 1]);

  const int evenCount = (count - 3) / 2;
  const int oddCount = (count - 4) / 2;
  const Real even = horner(x * x, coefficients + 2, evenCount, 2, coefficients[2 + 2 * evenCount]);
  const Real odd = horner(x * x, coefficients + 3, oddCount, 2, coefficients[3 + 2 * oddCount]);
  return horner(x, coefficients, 2, 1, multiplyAdd(odd, x, even));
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

// Returns the rounding error of `product`, which is a * b.
HELPER Real productError(Real a, Real b, Real product) {
  if (__heddle_has_fma()) return FUSED(a, b, -product);

  const RealBits upperHalf = (RealBits)-1 << (MANTISSA_BITS / 2 + 1);
  const Real aHigh = AS_REAL(bitsOf(a) & upperHalf);
  const Real bHigh = AS_REAL(bitsOf(b) & upperHalf);
  const Real aLow = a - aHigh;
  const Real bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}
