// Logarithms and inverse hyperbolic functions.

HELPER Real splitNormal(Real x, Real* exponent) {
  const RealBits offset = (WrappingBits)bitsOf(x) - bitsOf((Real)M_SQRT1_2);
  // Through the upper word, because few vector units convert or shift a signed long.
  *exponent = BY_PRECISION(offset >> MANTISSA_BITS, (int)(offset >> 32) >> (MANTISSA_BITS - 32));
  return AS_REAL((WrappingBits)bitsOf(x) - (offset & ((RealBits)-1 << MANTISSA_BITS))) - 1;
}

// Finds f in x = 2^exponent * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). Where the
// logarithm is infinite or NaN, that is the exponent, and so it becomes the result.
HELPER Real split(Real x, Real* exponent) {
  Real f = splitNormal(x, exponent);
  if (RARELY(!(x >= SMALLEST_NORMAL && x < INFINITY))) {
    const bool denormal = x > 0 && x < INFINITY;
    f = splitNormal(denormal ? x * 0x1p64f : 1, exponent);
    *exponent = denormal ? *exponent - 64 : x == 0 ? -INFINITY : x > 0 ? INFINITY : NAN;
  }
  return f;
}

// log(1 + f) - f, for an f from split().
HELPER Real logTail(Real f) {
#if MANTISSA_BITS == 23
  return f * f *
         POLYNOMIAL(f, -0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.000498p-2f, 0x1.98d29ap-3f,
                    -0x1.535db8p-3f, 0x1.31878ap-3f, -0x1.25013p-3f, 0x1.65af24p-4f);
#else
  // log(1 + f) is 2 atanh(s), whose series is much shorter, and 2s is f - sf.
  const Real s = f / (2 + f);
  const Real z = s * s;
  return s * multiplyAdd(z,
                         POLYNOMIAL(z, 0x1.5555555555592p-1, 0x1.999999997ff04p-2,
                                    0x1.24924941e331p-2, 0x1.c71c521265a51p-3, 0x1.74663d638055cp-3,
                                    0x1.39a1db6822cfp-3, 0x1.2f044e1acc7acp-3),
                         -f);
#endif
}

BUILTIN Real log(Real x) {
  Real exponent;
  const Real f = split(x, &exponent);
  return multiplyAdd(exponent, (Real)M_LN2, f + logTail(f));
}

BUILTIN Real log2(Real x) {
  Real exponent;
  const Real f = split(x, &exponent);
  return multiplyAdd(f + logTail(f), (Real)M_LOG2E, exponent);
}

BUILTIN Real log10(Real x) {
  Real exponent;
  const Real f = split(x, &exponent);
  // log10(e) is taken as 7/16 and a small rest, because it rounds badly as one number.
  const Real tail = multiplyAdd(logTail(f), (Real)M_LOG10E,
                                f * BY_PRECISION(-0x1.a42756p-9f, -0x1.a42756c8d78e7p-9));
  return multiplyAdd(exponent, (Real)0.30102999566398119521, multiplyAdd(f, (Real)0.4375, tail));
}

BUILTIN Real log1p(Real x) {
  const Real sum = 1 + x;
  const Real lost = (x - (sum - 1)) / sum;

  Real exponent;
  const Real f = split(sum, &exponent);
  const Real tail = multiplyAdd(exponent, BY_PRECISION(0x1.7f7d1cp-20f, -0x1.8432a1b0e2634p-43),
                                logTail(f) + lost);
  const Real result =
      multiplyAdd(exponent, BY_PRECISION(0x1.62e4p-1f, 0x1.62e42fefa4p-1), f + tail);
  return x == 0 ? x : isFinite(exponent) ? result : exponent;
}

// Beyond this, 1 is lost beside the square, and both functions below are log(2x).
#define SQUARE_DWARFS_ONE 0x1p28f

BUILTIN Real asinh(Real x) {
  const Real a = ABS(x);
  const bool large = a > SQUARE_DWARFS_ONE;
  const Real excess = a + a * a / (1 + SQRT(multiplyAdd(a, a, (Real)1)));
  return COPY_SIGN(log1p(large ? a - 1 : excess) + (large ? (Real)M_LN2 : 0), x);
}

BUILTIN Real acosh(Real x) {
  const Real t = x - 1;
  const bool large = x > SQUARE_DWARFS_ONE;
  const Real excess = t + SQRT(multiplyAdd(t, t, 2 * t));
  return x < 1 ? NAN : log1p(large ? t : excess) + (large ? (Real)M_LN2 : 0);
}

BUILTIN Real atanh(Real x) {
  const Real a = ABS(x);
  return a > 1 ? NAN : COPY_SIGN(log1p(2 * a / (1 - a)) * 0.5f, x);
}
