// Powers and roots.

// log2(x) as the sum of the result and a much smaller `low`, good to five bits more than the type.
HELPER Real extendedLog2(Real x, Real* low) {
  Real exponent;
  const Real f = split(x, &exponent);

  // log2(1 + f) is c * atanh(s). The error of s moves it by c * residual / (2 + 2s).
  const Real c = BY_PRECISION(0x1.715476p1f, 0x1.71547652b82fep1);
  const Real s = f / (2 + f);
  const Real z = s * s;
  const Real residual = __heddle_has_fma() ? FUSED(-s, f, FUSED((Real)-2, s, f))
                                           : f - 2 * s - s * f - productError(s, f, s * f);
  const Real head = c * s;
  const Real slope = multiplyAdd(s, -c / 2, c / 2);
  const Real error = multiplyAdd(residual, multiplyAdd(z, slope, slope), productError(c, s, head));

  // This holds for z <= 0.0295. The constant term is the rounding error of c.
  const Real series =
      BY_PRECISION(POLYNOMIAL(z, 0x1.4ae0cp-25f, 0x1.ec70d2p-1f, 0x1.274cap-1f, 0x1.b93eaep-2f),
                   POLYNOMIAL(z, 0x1.777d0ffda0d24p-55, 0x1.ec709dc3a03fdp-1, 0x1.2776c50ef9e6dp-1,
                              0x1.a61762a73001bp-2, 0x1.484b14361e44ep-2, 0x1.0c9a5e4c8e267p-2,
                              0x1.c6a136fdd413dp-3, 0x1.878f1c7a069a1p-3, 0x1.86fe31d6ce74cp-3));

  const Real high = exponent + multiplyAdd(s, series, head);
  *low = multiplyAdd(s, series, exponent - high + head) + error;
  if (!__heddle_has_fma()) *low += productError(s, series, s * series);
  return high;
}

// x to the power of y + yLow, as exp2(y * log2(x)) would give it with unlimited precision.
HELPER Real power(Real x, Real y, Real yLow) {
  Real low;
  const Real high = extendedLog2(x, &low);
  const Real product = y * high;
  const Real rounded = product + ROUNDER;
  const Real n = rounded - ROUNDER;

  Real r = __heddle_has_fma() ? FUSED(y, high, -n) : product - n + productError(y, high, product);
  r = multiplyAdd(y, low, r);
  if (yLow != 0) r = multiplyAdd(yLow, high, r);
  return scale(smallExp2(r), rounded);
}

HELPER bool isOddInteger(Real y) {
  return ABS(y * 0.5f - NEAREST(y * 0.5f)) == 0.5f;
}

BUILTIN Real powr(Real x, Real y) {
  return power(x, y, (Real)0);
}

BUILTIN Real pow(Real x, Real y) {
  Real result = powr(ABS(x), y);
  if (RARELY(bitsOf(x) < 0 || result != result)) {
    result = y == 0 || x == 1 || (x == -1 && ABS(y) == INFINITY) ? 1 : result;
    result = flipSign(result, isOddInteger(y) ? bitsOf(x) : 0);
    result = x < 0 && x > -INFINITY && y != NEAREST(y) ? NAN : result;
  }
  // If y is the constant 2, as it often is, this select makes all the code above dead.
  return y == 2 ? x * x : result;
}

BUILTIN Real pown(Real x, int n) {
  // Both parts are exact, and the second matters only where a float cannot hold n.
  const Real y = n;
  const Real yLow = BY_PRECISION(((Real)(n & ~0xff) - y) + (n & 0xff), 0);
  const Real result = flipSign(power(ABS(x), y, yLow), n & 1 ? bitsOf(x) : 0);
  return n == 0 ? 1 : n == 1 ? x : n == 2 ? x * x : n == 3 ? x * x * x : result;
}

BUILTIN Real rootn(Real x, int n) {
  const Real y = 1 / (Real)n;
  const Real product = y * n;
  const Real yLow = (1 - product - productError(y, (Real)n, product)) * y;
  const Real result = flipSign(power(ABS(x), y, yLow), n & 1 ? bitsOf(x) : 0);
  return n == 0 || (x < 0 && (n & 1) == 0) ? NAN : result;
}

BUILTIN Real rsqrt(Real x) {
  // The exact result is estimate / sqrt(1 - e), and the polynomial is the start of that series.
  const Real estimate = __heddle_rough_rsqrt((float)x);
  const Real e = multiplyAdd(-x * estimate, estimate, (Real)1);
  const Real series =
      BY_PRECISION(POLYNOMIAL(e, 1.0 / 2, 3.0 / 8),
                   POLYNOMIAL(e, 1.0 / 2, 3.0 / 8, 5.0 / 16, 35.0 / 128, 63.0 / 256));
  Real result = multiplyAdd(estimate * e, series, estimate);

  if (RARELY(!(ABS(e) < 0x1p-10f))) result = 1 / SQRT(x);
  return result;
}

// For x between 2^-64 and 2^64, or far beyond for double.
HELPER Real moderateCbrt(Real x) {
  // A third of the bits is a third of the logarithm, and gives r = 1 / cbrt(x) within 4%.
  const int upperWord = bitsOf(x) >> (BITS(Real) - 32);
  const int guess =
      multiplyAdd((float)upperWord, -1.0f / 3, (float)BY_PRECISION(0x54a21d00, 0x553ef100));
  Real r = AS_REAL((RealBits)guess << (BITS(Real) - 32));

#pragma unroll
  for (int i = 0; i < BY_PRECISION(1, 2); ++i) {
    const Real e = multiplyAdd(-x * r, r * r, (Real)1);
    r = multiplyAdd(r * e, POLYNOMIAL(e, 1.0 / 3, 2.0 / 9, 14.0 / 81), r);
  }
  const Real root = x * (r * r);
  return multiplyAdd(multiplyAdd(-root * root, root, x), r * r * (Real)(1.0 / 3), root);
}

BUILTIN Real cbrt(Real x) {
  const Real a = ABS(x);
  Real root = moderateCbrt(a);
  if (RARELY(!(a > BY_PRECISION(0x1p-64f, 0x1p-900) && a < BY_PRECISION(0x1p64f, 0x1p900)))) {
    const Real unit = BY_PRECISION(a < 1 ? 0x1p30f : 0x1p-30f, a < 1 ? 0x1p90 : 0x1p-90);
    root = a > 0 && a < INFINITY ? moderateCbrt(a * (unit * unit * unit)) / unit : a;
  }
  return COPY_SIGN(root, x);
}

BUILTIN Real hypot(Real x, Real y) {
  const Real sum = multiplyAdd(x, x, y * y);
  Real result = SQRT(sum);
  if (RARELY(!(sum >= BY_PRECISION(0x1p-100f, 0x1p-960) && sum < INFINITY))) {
    const Real unit = BY_PRECISION(sum < 1 ? 0x1p100f : 0x1p-66f, sum < 1 ? 0x1p600 : 0x1p-514);
    result = SQRT(multiplyAdd(x * unit, x * unit, (y * unit) * (y * unit))) / unit;
    result = ABS(x) == INFINITY || ABS(y) == INFINITY ? INFINITY : result;
  }
  return result;
}
