// What SLEEF serves on a CPU: trigonometric functions of huge angles, and the gamma functions. The
// compiler links these last, and keeps them as calls.
#include "math.h"

// The bits of 2/pi, after a word for its integer part.
static constant ulong kTwoOverPi[] = {0,
                                      0xa2f9836e4e441529,
                                      0xfc2757d1f534ddc0,
                                      0xdb6295993c439041,
                                      0xfe5163abdebbc561,
                                      0xb7246e3a424dd2e0,
                                      0x06492eea09d1921c,
                                      0xfe1deb1cb129a73e,
                                      0xe88235f52ebb4484,
                                      0xe99c7026b45f7e41,
                                      0x3991d639835339f4,
                                      0x9c845f8bbdf9283b,
                                      0x1ff897ffde05980f,
                                      0xef2f118b5a0a6d1f,
                                      0x6d367ecf27cb09b7,
                                      0x4f463f669e5fea2d,
                                      0x7527bac7ebe5f17b,
                                      0x3d0739f78a5292ea,
                                      0x6bfb5fb11f8d5d08,
                                      0x56033046fc7b6bab,
                                      0};

// Payne and Hanek's reduction: x = (4n + quadrant) * pi/2 + result, with |result| <= pi/4. `x` is
// finite and above 2^12.
HELPER double reduceHugeAngle(double x, uint* quadrant) {
  const ulong mantissa = (as_ulong(x) & ((1ul << 52) - 1)) | 1ul << 52;
  // Earlier bits of 2/pi only add multiples of 4.
  const uint firstBit = (as_ulong(x) >> 52) - 1075 - 2 + 64;
  const uint shift = firstBit % 64;

  // The product modulo 2^192, of which the top two bits lie before the point.
  ulong product[3];
  ulong carry = 0;
#pragma unroll
  for (int word = 2; word >= 0; --word) {
    constant ulong* bits = kTwoOverPi + firstBit / 64 + word;
    const ulong window = bits[0] << shift | bits[1] >> 1 >> (63 - shift);
    product[word] = window * mantissa + carry;
    carry = mul_hi(window, mantissa) + (product[word] < carry);
  }

  *quadrant = (product[0] + (1ul << 61)) >> 62;
  const long high = product[0] << 2 | product[1] >> 62;
  const ulong low = product[1] << 2 | product[2] >> 62;
  // The fraction has at most 62 leading zeros. Each of these three pieces is exact.
  const double top = (double)(high & -2048) * 0x1p-64;
  const double middle = (double)((high & 2047) << 42 | low >> 22) * 0x1p-106;
  const double bottom = (double)(low & ((1 << 22) - 1)) * 0x1p-128;
  const double fraction = top + middle;
  const double error = top - fraction + middle + bottom;
  return FUSED(fraction, M_PI_2, error * M_PI_2 + fraction * 0x1.1a62633145c07p-54);
}

// Taylor's series, whose first term left out is below 2^-59 up to pi/4.
HELPER double sineOfQuadrant(double r, uint quadrant) {
  const double z = r * r;
  const double sine =
      FUSED(r * z,
            POLYNOMIAL(z, -1 / 6., 1 / 120., -1 / 5040., 1 / 362880., -1 / 39916800.,
                       1 / 6227020800., -1 / 1307674368000., 1 / 355687428096000.),
            r);
  const double cosine = FUSED(z,
                              POLYNOMIAL(z, -1 / 2., 1 / 24., -1 / 720., 1 / 40320., -1 / 3628800.,
                                         1 / 479001600., -1 / 87178291200., 1 / 20922789888000.),
                              1.0);
  const double result = quadrant & 1 ? cosine : sine;
  return quadrant & 2 ? -result : result;
}

// The cosine is the sine of a quadrant more.
HELPER double hugeSine(double x, uint moreQuadrants) {
  if (!isFinite(x)) return NAN;
  uint quadrant;
  const double r = reduceHugeAngle(ABS(x), &quadrant);
  return sineOfQuadrant(r, quadrant + moreQuadrants);
}

double __portable_sind_u10(double x) {
  return flipSign(hugeSine(x, 0), bitsOf(x));
}

double __portable_cosd_u10(double x) {
  return hugeSine(x, 1);
}

double __portable_tand_u10(double x) {
  return __portable_sind_u10(x) / __portable_cosd_u10(x);
}

// From here on, Stirling's series is exact to the last bit.
#define STIRLING_START 12

// log(gamma(y)) - (y - 1/2) log(y) + y - log(2 pi) / 2
HELPER double stirlingTail(double y) {
  return POLYNOMIAL(1 / (y * y), 1 / 12., -1 / 360., 1 / 1260., -1 / 1680., 1 / 1188.,
                    -691 / 360360., 1 / 156.) /
         y;
}

// Returns two factors of gamma(x) for a positive x below 200, since it may itself overflow.
HELPER double2 gammaFactors(double x) {
  // gamma(x) = gamma(x + n) / (x (x + 1) ... (x + n - 1)), with the rounding errors carried along.
  double product = 1;
  double relativeError = 0;
  double y = x;
  double errorOfY = 0;
  for (double n = 1; y < STIRLING_START; ++n) {
    const double next = product * y;
    relativeError += FUSED(product, y, -next) / next + errorOfY / y;
    product = next;
    y = x + n;
    errorOfY = x > n ? n - (y - x) : x - (y - n);
  }

  const double root = pow(y, 0.5 * y - 0.25);
  const double correction = stirlingTail(y) + errorOfY * log(y - 0.5) - relativeError;
  const double rootOfTwoPi = 0x1.40d931ff62706p1;
  return (double2)(root * exp(-y) * FUSED(expm1(correction), rootOfTwoPi, rootOfTwoPi) / product,
                   root);
}

// The caller gives a result that underflows its sign.
double __portable_tgammad_u10(double x) {
  if (ABS(x) < 0x1p-54) return 1 / x;
  if (x != x || (x < 0 && x == NEAREST(x))) return NAN;
  if (ABS(x) >= 200) return x > 0 ? INFINITY : 0;

  const double2 factors = gammaFactors(ABS(x));
  if (x > 0) return factors.x * factors.y;
  return -M_PI / (x * sinpi(x) * factors.x) / factors.y;
}

double __portable_lgammad_u10(double x) {
  const double y = ABS(x);
  if (x == 1 || x == 2) return 0;
  if (y == INFINITY || (x <= 0 && x == NEAREST(x))) return INFINITY;
  if (y < 0x1p-54) return -log(y);
  if (y < STIRLING_START) return log(ABS(__portable_tgammad_u10(x)));

  const double ofY = (y - 0.5) * (log(y) - 1) + (0x1.acfe390c97d69p-2 + stirlingTail(y));
  return x > 0 ? ofY : log(M_PI / ABS(x * sinpi(x))) - ofY;
}

#define DEFINE_FOR_FLOAT(name)              \
  float __portable_##name##f_u10(float x) { \
    return __portable_##name##d_u10(x);     \
  }
DEFINE_FOR_FLOAT(sin)
DEFINE_FOR_FLOAT(cos)
DEFINE_FOR_FLOAT(tan)
DEFINE_FOR_FLOAT(tgamma)
DEFINE_FOR_FLOAT(lgamma)
