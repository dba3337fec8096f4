// The part of math_trigonometric.cl that reads the same for float and double.

// x - n * pi, where n is a multiple of 1/2.
HELPER Real subtractPis(Real x, Real n) {
  if (!__heddle_has_fma()) return subtractShortPis(x, n);
  x = FUSED(n, -BY_PRECISION(0x1.921fb6p1f, 0x1.921fb54442d18p1), x);
  x = FUSED(n, -BY_PRECISION(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53), x);
  return FUSED(n, -BY_PRECISION(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109), x);
}

// x + x^3 * tail, the form of every odd function here. `z` is the square of x.
HELPER Real oddSeries(Real x, Real z, Real tail) {
  return multiplyAdd(x * z, tail, x);
}

// For |r| <= pi/2, and the little more that a rounded quotient can leave. Programs count on a
// result within [-1, 1], which rounding alone would not give.
HELPER Real smallSin(Real r) {
  const Real z = r * r;
  Real result = oddSeries(
      r, z,
      BY_PRECISION(
          POLYNOMIAL(z, -0x1.55554ap-3f, 0x1.110e86p-7f, -0x1.9f6138p-13f, 0x1.5ce6c2p-19f),
          POLYNOMIAL(z, -0x1.5555555555555p-3, 0x1.11111111110c8p-7, -0x1.a01a01a014d6fp-13,
                     0x1.71de3a52a0b16p-19, -0x1.ae6454d4746c2p-26, 0x1.6123cd074e17p-33,
                     -0x1.ae4384798dc8p-41, 0x1.8832a9f67d7c2p-49)));
  result = 1 < result ? 1 : result;
  return -1 > result ? -1 : result;
}

// For |r| <= pi/4, and a little more.
HELPER Real smallTan(Real r) {
  const Real z = r * r;
  return oddSeries(
      r, z,
      BY_PRECISION(POLYNOMIAL(z, 0x1.55549cp-2f, 0x1.113b22p-3f, 0x1.b3d48ep-5f, 0x1.9c59a8p-6f,
                              0x1.ffd7e8p-10f, 0x1.49dc8cp-7f),
                   POLYNOMIAL(z, 0x1.55555555554f1p-2, 0x1.11111111183c1p-3, 0x1.ba1ba1b461756p-5,
                              0x1.664f49aa262cbp-6, 0x1.226e122cee554p-7, 0x1.d6d939cdfb7cp-9,
                              0x1.7d5b15d2c1f27p-10, 0x1.37fcc8cb1c067p-11, 0x1.d2572acac0262p-13,
                              0x1.1e5c74357d5e7p-13, -0x1.bb2e966fb88c8p-16, 0x1.774c71034da4p-14,
                              -0x1.78903e555b787p-15, 0x1.5e142b98797bbp-16)));
}

HELPER Real moderateSin(Real x) {
  const Real rounded = multiplyAdd(ABS(x), (Real)M_1_PI, ROUNDER);
  const Real r = subtractPis(ABS(x), rounded - ROUNDER);
  return flipSign(smallSin(r), bitsOf(x) ^ signIfOdd(rounded));
}

HELPER Real moderateCos(Real x) {
  const Real rounded = multiplyAdd(ABS(x), (Real)M_1_PI, (Real)0.5) + ROUNDER;
  const Real r = subtractPis(ABS(x), rounded - ROUNDER - 0.5f);
  const Real result = flipSign(smallSin(r), signIfOdd(rounded));
  return ABS(x) < BY_PRECISION(0x1p-12f, 0x1p-27) ? 1 : result;
}

HELPER Real moderateTan(Real x) {
  const Real rounded = multiplyAdd(ABS(x), (Real)M_2_PI, ROUNDER);
  const Real t = smallTan(subtractPis(ABS(x), (rounded - ROUNDER) * 0.5f));
  return flipSign(signIfOdd(rounded) < 0 ? -1 / t : t, bitsOf(x));
}

BUILTIN Real sin(Real x) {
  Real result = moderateSin(x);
  if (RARELY(ABS(x) > HUGE_ANGLE)) result = sleef_sin(x);
  return result;
}

BUILTIN Real cos(Real x) {
  Real result = moderateCos(x);
  if (RARELY(ABS(x) > HUGE_ANGLE)) result = sleef_cos(x);
  return result;
}

BUILTIN Real tan(Real x) {
  Real result = moderateTan(x);
  if (RARELY(ABS(x) > HUGE_ANGLE)) result = sleef_tan(x);
  return result;
}

BUILTIN Real sincos(Real x, Real* cosine) {
  *cosine = cos(x);
  return sin(x);
}

// The angle between -1 and 1 that differs from x by whole turns, all in multiples of pi.
HELPER Real withinHalfTurn(Real x) {
  return x - 2 * NEAREST(x * 0.5f);
}

BUILTIN Real sinpi(Real x) {
  const Real angle = withinHalfTurn(x);
  const Real a = ABS(angle);
  const Real folded = a > 0.5f ? 1 - a : a;
  const Real magnitude = folded == 0.5f ? 1 : smallSin(folded * (Real)M_PI);
  return COPY_SIGN(magnitude, folded == 0 ? x : angle);
}

BUILTIN Real cospi(Real x) {
  const Real angle = 0.5f - ABS(withinHalfTurn(x));
  return ABS(angle) == 0.5f ? 2 * angle : smallSin(angle * (Real)M_PI);
}

BUILTIN Real tanpi(Real x) {
  const Real angle = withinHalfTurn(ABS(x));
  const Real rounded = 2 * angle + ROUNDER;
  const Real r = angle - (rounded - ROUNDER) * 0.5f;
  const Real t = smallTan(r * (Real)M_PI);

  const Real exact = ABS(angle) == 0.5f ? angle * INFINITY : angle == 0 ? 0.0f : -0.0f;
  return flipSign(r == 0 ? exact : signIfOdd(rounded) < 0 ? -1 / t : t, bitsOf(x));
}

// The inverse functions take the unit of their result as `halfTurn`: pi or 1.

HELPER Real fromRadians(Real angle, Real halfTurn) {
  return halfTurn == 1 ? angle * (Real)M_1_PI : angle;
}

// Returns the angle of the point (x, y), where neither coordinate is negative.
HELPER Real firstQuadrantAngle(Real y, Real x, Real halfTurn) {
  const bool steep = y > x;
  const Real t = (steep ? x : y) / (steep ? y : x);
  const Real z = t * t;

  // For t <= 1.
  const Real tail =
      BY_PRECISION(POLYNOMIAL(z, -0x1.5554dcp-2f, 0x1.9978ecp-3f, -0x1.230a9cp-3f, 0x1.b4df42p-4f,
                              -0x1.3552ccp-4f, 0x1.61f4fcp-5f, -0x1.0c2198p-6f, 0x1.7ebdf4p-9f),
                   POLYNOMIAL(z, -0x1.555555555544cp-2, 0x1.9999999984111p-3, -0x1.2492491fa2211p-3,
                              0x1.c71c709e1eec9p-4, -0x1.745d0231710f9p-4, 0x1.3b12b2ee4b14ap-4,
                              -0x1.11089d3082324p-4, 0x1.e1781950b0868p-5, -0x1.ad32c3577f47fp-5,
                              0x1.7ee413136ccc7p-5, -0x1.4f4567a94895ap-5, 0x1.17165ba445b56p-5,
                              -0x1.a72811c044b3p-6, 0x1.162dbb971c0d3p-6, -0x1.2cf9c4e6cd71fp-7,
                              0x1.f97217bc9bb07p-9, -0x1.312e563c77f59p-10, 0x1.d3c2bb593a8p-13,
                              -0x1.53ec61858f19cp-16));
  const Real angle = fromRadians(oddSeries(t, z, tail), halfTurn);
  const Real lostFromQuarterTurn =
      halfTurn == 1 ? 0 : BY_PRECISION(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54);
  return steep ? halfTurn / 2 - (angle - lostFromQuarterTurn) : angle;
}

HELPER Real angleOf(Real y, Real x, Real halfTurn) {
  Real angle = firstQuadrantAngle(ABS(y), ABS(x), halfTurn);
  angle = ABS(x) != ABS(y) ? angle : y == 0 ? 0 : halfTurn / 4;
  return COPY_SIGN(bitsOf(x) < 0 ? halfTurn - angle : angle, y);
}

BUILTIN Real atan(Real x) {
  return COPY_SIGN(firstQuadrantAngle(ABS(x), (Real)1, (Real)M_PI), x);
}

BUILTIN Real atanpi(Real x) {
  return COPY_SIGN(firstQuadrantAngle(ABS(x), (Real)1, (Real)1), x);
}

BUILTIN Real atan2(Real y, Real x) {
  return angleOf(y, x, (Real)M_PI);
}

BUILTIN Real atan2pi(Real y, Real x) {
  return angleOf(y, x, (Real)1);
}

// Returns asin(a) for a up to 1/2, and acos(a) / 2 above that.
HELPER Real foldedAsin(Real a, Real halfTurn) {
  const Real z = a > 0.5f ? (1 - a) * 0.5f : a * a;
  const Real sine = a > 0.5f ? SQRT(z) : a;

  // For z <= 1/4.
  const Real tail = BY_PRECISION(
      POLYNOMIAL(z, 0x1.5555c8p-3f, 0x1.330204p-4f, 0x1.747bb8p-5f, 0x1.8c3e5p-6f, 0x1.595c6p-5f),
      POLYNOMIAL(z, 0x1.555555555539p-3, 0x1.333333336e837p-4, 0x1.6db6db4277cb5p-5,
                 0x1.f1c72c3a00461p-6, 0x1.6e89f423c1b51p-6, 0x1.1c6be38137cd6p-6,
                 0x1.c6fd9a05a806dp-7, 0x1.8ec4119d741cdp-7, 0x1.abc585b6fc4a2p-8,
                 0x1.3ffbae58b14b6p-6, -0x1.09de90c643865p-6, 0x1.0571743c04841p-5));
  return fromRadians(oddSeries(sine, z, tail), halfTurn);
}

HELPER Real arcSine(Real x, Real halfTurn) {
  const Real folded = foldedAsin(ABS(x), halfTurn);
  return COPY_SIGN(ABS(x) > 0.5f ? halfTurn / 2 - 2 * folded : folded, x);
}

HELPER Real arcCosine(Real x, Real halfTurn) {
  const Real folded = foldedAsin(ABS(x), halfTurn);
  const Real outer = x < 0 ? halfTurn - 2 * folded : 2 * folded;
  return ABS(x) > 0.5f ? outer : halfTurn / 2 - COPY_SIGN(folded, x);
}

BUILTIN Real asin(Real x) {
  return arcSine(x, (Real)M_PI);
}

BUILTIN Real asinpi(Real x) {
  return arcSine(x, (Real)1);
}

BUILTIN Real acos(Real x) {
  return arcCosine(x, (Real)M_PI);
}

BUILTIN Real acospi(Real x) {
  return arcCosine(x, (Real)1);
}
