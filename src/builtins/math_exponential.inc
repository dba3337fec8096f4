// Exponentials and hyperbolic functions. Each exponential is 2^n * p(r) with a small r.

// `rounded` is n + ROUNDER, and `fraction` is near 1. The result must be a normal number.
HELPER Real addToExponent(Real fraction, Real rounded) {
  return AS_REAL((WrappingBits)bitsOf(fraction) + (bitsOf(rounded) << MANTISSA_BITS));
}

// The same for any n. Past the range of the type, `fraction` may be anything.
HELPER Real scale(Real fraction, Real rounded) {
  const Real n = rounded - ROUNDER;
  Real result = addToExponent(fraction, rounded);

  if (RARELY(!(ABS(n) < MAX_EXPONENT - 1))) {
    const Real shift = n > 0 ? 64 : -64;
    const Real factor = n > 0 ? 0x1p64f : 0x1p-64f;
    const bool near = ABS(n) < MAX_EXPONENT + MANTISSA_BITS + 3;
    const Real far = n > 0 ? INFINITY : n < 0 ? 0 : n;
    result = (near ? addToExponent(fraction, rounded - shift) : far) * factor;
  }
  return result;
}

HELPER Real roundedLog2OfExp(Real x) {
  return multiplyAdd(x, (Real)M_LOG2E, ROUNDER);
}

// x - n * ln 2. The first part of the constant is short enough for an exact product.
HELPER Real reduceByLn2(Real x, Real rounded) {
  const Real n = rounded - ROUNDER;
  const Real rest = multiplyAdd(n, -BY_PRECISION(0x1.62e4p-1f, 0x1.62e42fefa4p-1), x);
  return multiplyAdd(n, -BY_PRECISION(0x1.7f7d1cp-20f, -0x1.8432a1b0e2634p-43), rest);
}

// For |r| <= ln 2 / 2.
HELPER Real smallExpm1(Real r) {
  const Real tail = BY_PRECISION(
      POLYNOMIAL(r, 0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555674p-5f, 0x1.12279cp-7f, 0x1.6bec12p-10f),
      POLYNOMIAL(r, 0x1.0000000000005p-1, 0x1.5555555555539p-3, 0x1.555555555229cp-5,
                 0x1.1111111118fcdp-7, 0x1.6c16c17ee321ap-10, 0x1.a01a017510997p-13,
                 0x1.a019a757720a1p-16, 0x1.71de87fcc9f2fp-19, 0x1.28a1f8eaf4227p-22,
                 0x1.ae6bda880a018p-26));
  return multiplyAdd(r * r, tail, r);
}

HELPER Real smallExp(Real r) {
  return BY_PRECISION(POLYNOMIAL(r, 1, 0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a6cp-3f,
                                 0x1.573aaep-5f, 0x1.0fa80ap-7f),
                      smallExpm1(r) + 1);
}

// For |r| <= 1/2.
HELPER Real smallExp2(Real r) {
  return BY_PRECISION(
      POLYNOMIAL(r, 1, 0x1.62e42ap-1f, 0x1.ebf9bcp-3f, 0x1.c6b754p-5f, 0x1.3ceab4p-7f,
                 0x1.5bba06p-10f),
      POLYNOMIAL(r, 1, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d7049fe7p-5,
                 0x1.3b2ab6fba00fcp-7, 0x1.5d87fe78cd805p-10, 0x1.4309130edf5fcp-13,
                 0x1.ffcbfba93c17cp-17, 0x1.62bfc78b8841dp-20, 0x1.b5267d3ee4fccp-24,
                 0x1.e61b703c85ed2p-28, 0x1.e79b6dfaf65aep-32));
}

BUILTIN Real exp(Real x) {
  const Real rounded = roundedLog2OfExp(x);
  return scale(smallExp(reduceByLn2(x, rounded)), rounded);
}

BUILTIN Real exp2(Real x) {
  const Real rounded = x + ROUNDER;
  return scale(smallExp2(x - (rounded - ROUNDER)), rounded);
}

BUILTIN Real exp10(Real x) {
  const Real rounded = multiplyAdd(x, (Real)(M_LN10 / M_LN2), ROUNDER);
  const Real n = rounded - ROUNDER;
  Real r = multiplyAdd(n, -BY_PRECISION(0x1.344p-2f, 0x1.34413509f8p-2), x);
  r = multiplyAdd(n, -BY_PRECISION(0x1.3509f8p-18f, -0x1.80433b83b532ap-44), r);

  // For |r| <= log10(2) / 2.
  return scale(
      BY_PRECISION(POLYNOMIAL(r, 1, 0x1.26bb1cp1f, 0x1.53524ap1f, 0x1.046f68p1f, 0x1.2bd9d8p0f,
                              0x1.1584b4p-1f, 0x1.a68b9ap-3f),
                   POLYNOMIAL(r, 1, 0x1.26bb1bbb55516p1, 0x1.53524c73cea78p1, 0x1.0470591de2c28p1,
                              0x1.2bd7609fd4ed6p0, 0x1.1429ffd1f3c93p-1, 0x1.a7ed70a202cafp-3,
                              0x1.16e4df63764c5p-4, 0x1.41165e2d4d59ep-6, 0x1.4898b544d16e9p-8,
                              0x1.2f74a5c9703a8p-10, 0x1.f9951369c44c2p-13)),
      rounded);
}

// Beyond this, 1 is lost beside exp(x).
#define EXP_DWARFS_ONE ((Real)40)

// For |x| <= EXP_DWARFS_ONE.
HELPER Real boundedExpm1(Real x) {
  const Real rounded = roundedLog2OfExp(x);
  const Real power = addToExponent((Real)1, rounded);
  return multiplyAdd(power, smallExpm1(reduceByLn2(x, rounded)), power - 1);
}

BUILTIN Real expm1(Real x) {
  Real result = boundedExpm1(x);
  if (RARELY(!(ABS(x) <= EXP_DWARFS_ONE))) result = exp(x) - 1;
  return COPY_SIGN(result, x);
}

// exp(x) / 2, which is still finite where exp(x) overflows.
HELPER Real halfOfExp(Real x) {
  const Real rounded = roundedLog2OfExp(x);
  return scale(smallExpm1(reduceByLn2(x, rounded)) + 1, rounded - 1);
}

BUILTIN Real cosh(Real x) {
  const Real growing = halfOfExp(ABS(x));
  return growing + 0.25f / growing;
}

BUILTIN Real sinh(Real x) {
  const Real excess = boundedExpm1(ABS(x));
  Real result = (excess + excess / (excess + 1)) * 0.5f;
  if (RARELY(!(ABS(x) <= EXP_DWARFS_ONE))) result = halfOfExp(ABS(x));
  return COPY_SIGN(result, x);
}

BUILTIN Real tanh(Real x) {
  const Real twice = 2 * ABS(x);
  const Real excess = boundedExpm1(EXP_DWARFS_ONE < twice ? EXP_DWARFS_ONE : twice);
  return COPY_SIGN(excess / (excess + 2), x);
}
