#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "elementwise.h"
#include "support/opencl.h"

namespace heddle::test {
namespace {

constexpr Number kPi = M_PIl;
constexpr Expected kOpen = std::nullopt;

Number sinPi(Number x) {
  Number angle = std::remainder(x, 2.0L);
  if (std::abs(angle) > 0.5) angle = std::copysign(1.0L, angle) - angle;
  return angle == 0 ? std::copysign(0.0L, x) : std::sin(kPi * angle);
}

Number cosPi(Number x) {
  return std::sin(kPi * (0.5L - std::abs(std::remainder(x, 2.0L))));
}

// glibc's powl is wrong for a negative infinity and an exponent of -2^63.
Number power(Number x, Number y) {
  return std::pow(std::fmod(y, 2.0L) == 0 ? std::abs(x) : x, y);
}

Number powr(Number x, Number y) {
  const bool undefined = x < 0 || std::isnan(x) || std::isnan(y) || (x == 1 && std::isinf(y)) ||
                         (y == 0 && (x == 0 || std::isinf(x)));
  return undefined ? NAN : std::pow(std::abs(x), y);
}

Number rootn(Number x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  return std::copysign(std::pow(std::abs(x), 1.0L / n), n % 2 == 0 ? 1 : x);
}

Number fract(const Type& type, Number x) {
  if (std::isinf(x) || x == 0) return std::copysign(0.0L, x);
  return std::min(type.round(x - std::floor(x)), 1 - type.ulp(0.5));
}

Number nextAfter(const Type& type, Number x, Number y) {
  if (std::isunordered(x, y)) return NAN;
  if (x == y) return y;
  if (std::isinf(x)) return std::copysign(type.highest(), x);
  const Number nudge = type.ulp(x) / 4;
  return y > x ? type.round(x + nudge, Rounding::Up) : type.round(x - nudge, Rounding::Down);
}

Number exponentOf(Number x) {
  int exponent = 0;
  if (std::isfinite(x)) std::frexp(x, &exponent);
  return exponent;
}

Number fractionOf(Number x) {
  return std::ldexp(x, -static_cast<int>(exponentOf(x)));
}

Expected lowQuotient(Number x, Number y) {
  if (!std::isfinite(x) || !std::isfinite(y) || y == 0) return kOpen;
  const Number reduced = std::fmod(x, 128 * y);
  return std::fmod(std::rint((reduced - std::remainder(reduced, y)) / y), 128.0L);
}

Number fused(const Type& type, Number x, Number y, Number z) {
  return type.bits == 64 ? std::fma(double(x), double(y), double(z)) : std::fma(x, y, z);
}

std::vector<Case> exactCases(const Type& type) {
  return {
      {"fabs(x)", IS(std::abs(x))},
      {"copysign(x, y)", IS(std::copysign(x, y))},
      {"ceil(x)", IS(std::ceil(x))},
      {"floor(x)", IS(std::floor(x))},
      {"trunc(x)", IS(std::trunc(x))},
      {"rint(x)", IS(std::rint(x))},
      {"round(x)", IS(std::round(x))},
      {"sqrt(x)", IS(std::sqrt(x)), 0.501},
      {"fma(x, y, z)", IS(fused(type, x, y, z))},
      {"fmin(x, y)", IS(x == y ? kOpen : std::fmin(x, y))},
      {"fmax(x, y)", IS(x == y ? kOpen : std::fmax(x, y))},
      {"maxmag(x, y)", IS(x * x > y * y   ? x
                          : y * y > x * x ? y
                                          : kOpen)},
      {"minmag(x, y)", IS(x * x < y * y   ? x
                          : y * y < x * x ? y
                                          : kOpen)},
      {"fdim(x, y)", IS(std::fdim(x, y)), 0.501},
      {"fract(x, &whole)", IS(fract(type, x))},
      {"fract(x, &whole), whole", IS(std::floor(x))},
      {"modf(x, &whole)", IS(std::modf(x, &y))},
      {"modf(x, &whole), whole", IS(std::trunc(x))},
      {"frexp(x, &count)", IS(fractionOf(x))},
      {"frexp(x, &count), count", IS(exponentOf(x)), 0, kInt},
      {"ilogb(x)",
       IS(std::isnan(x) ? INT_MAX
          : x == 0      ? INT_MIN
                        : std::ilogb(x)),
       0, kInt},
      {"logb(x)", IS(std::logb(x))},
      {"ldexp(x, n)", IS(std::ldexp(x, n))},
      {"ldexp(x, -3)", IS(x / 8)},
      {"nextafter(x, y)", IS(nextAfter(type, x, y))},
      {"fmod(x, y)", IS(std::fmod(x, y))},
      {"remainder(x, y)", IS(std::remainder(x, y))},
      {"remquo(x, y, &count), count", IS(lowQuotient(x, y)), 0, kInt},
  };
}

// The bounds are the specification's for float and double.
std::vector<Case> approximateCases() {
  return {
      {"exp(x)", IS(std::exp(x)), 3},
      {"exp2(x)", IS(std::exp2(x)), 3},
      {"exp10(x)", IS(exp10l(x)), 3},
      {"expm1(x)", IS(std::expm1(x)), 3},
      {"log(x)", IS(std::log(x)), 3},
      {"log2(x)", IS(std::log2(x)), 3},
      {"log10(x)", IS(std::log10(x)), 3},
      {"log1p(x)", IS(std::log1p(x)), 2},
      {"pow(x, y)", IS(power(x, y)), 16},
      {"powr(x, y)", IS(powr(x, y)), 16},
      {"pown(x, n)", IS(std::pow(x, n)), 16},
      {"rootn(x, n)", IS(rootn(x, n)), 16},
      {"rsqrt(x)", IS(1 / std::sqrt(x)), 2},
      {"cbrt(x)", IS(std::cbrt(x)), 2},
      {"hypot(x, y)", IS(std::hypot(x, y)), 4},
      {"sin(x)", IS(std::sin(x)), 4},
      {"cos(x)", IS(std::cos(x)), 4},
      {"tan(x)", IS(std::tan(x)), 5},
      {"sincos(x, &whole)", IS(std::sin(x)), 4},
      {"sincos(x, &whole), whole", IS(std::cos(x)), 4},
      {"sinpi(x)", IS(sinPi(x)), 4},
      {"cospi(x)", IS(cosPi(x)), 4},
      {"tanpi(x)", IS(sinPi(x) / cosPi(x)), 6},
      {"asin(x)", IS(std::asin(x)), 4},
      {"acos(x)", IS(std::acos(x)), 4},
      {"atan(x)", IS(std::atan(x)), 5},
      {"atan2(x, y)", IS(std::atan2(x, y)), 6},
      {"asinpi(x)", IS(std::asin(x) / kPi), 5},
      {"acospi(x)", IS(std::acos(x) / kPi), 5},
      {"atanpi(x)", IS(std::atan(x) / kPi), 5},
      {"atan2pi(x, y)", IS(std::atan2(x, y) / kPi), 6},
      {"sinh(x)", IS(std::sinh(x)), 4},
      {"cosh(x)", IS(std::cosh(x)), 4},
      {"tanh(x)", IS(std::tanh(x)), 5},
      {"asinh(x)", IS(std::asinh(x)), 4},
      {"acosh(x)", IS(std::acosh(x)), 4},
      {"atanh(x)", IS(std::atanh(x)), 5},
      {"erf(x)", IS(std::erf(x)), 16},
      {"erfc(x)", IS(std::erfc(x)), 16},
      {"tgamma(x)", IS(std::tgamma(x)), 16},
      {"lgamma(x)", IS(x > 3 && x < 1e4 ? std::lgamma(x) : kOpen), 16},
      {"lgamma_r(x, &count), count",
       IS(std::abs(x) < 100 && x != std::rint(x) ? std::copysign(1.0L, std::tgamma(x)) : kOpen), 0,
       kInt},
  };
}

std::string exactOptions() {
  return isGpu() ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

TEST(Math, ExactFunctions) {
  for (const Type& type : kFloatingTypes) {
    checkElementwise(type, 1, exactCases(type), exactOptions());
  }
}

TEST(Math, ExactFunctionsOfVectors) {
  checkElementwise(kFloat, 3, exactCases(kFloat), exactOptions());
}

TEST(Math, FloatIsWithinItsBounds) {
  checkElementwise(kFloat, 1, approximateCases());
}

TEST(Math, DoubleIsWithinItsBounds) {
  checkElementwise(kDouble, 1, approximateCases());
}

TEST(Math, HalfIsWithinOneUlp) {
  std::vector<Case> cases = approximateCases();
  for (Case& each : cases) {
    each.ulps = 1;
  }
  checkElementwise(kHalf, 1, cases);
}

TEST(Math, SinesNeverExceedOne) {
  for (const Type& type : {kFloat, kDouble}) {
    checkElementwise(type, 1,
                     {
                         {"fabs(cos(x * 1e-6f)) > 1", IS(0), 0, kInt},
                         {"fabs(sin(1.5707964f + x * 1e-6f)) > 1", IS(0), 0, kInt},
                         {"fabs(native_sin((float)x)) > 1", IS(0), 0, kInt},
                     });
  }
}

// The reduced forms may flush denormal operands and results.
Expected ifNormal(Number x, Number exact) {
  const auto isNormal = [](Number value) { return std::isnormal(static_cast<float>(value)); };
  return isNormal(x) && isNormal(exact) ? exact : kOpen;
}

// The native exponentials reach zero and infinity a little early.
Expected ifInRange(Number exact) {
  const Number distance = std::abs(std::log2(exact));
  return distance > 126 && distance < 151 ? kOpen : exact;
}

TEST(Math, ReducedForms) {
  if (isGpu()) GTEST_SKIP() << "its native functions have a smaller domain";
  std::vector<Case> cases;
  for (const std::string prefix : {"half_", "native_"}) {
    const auto add = [&](const char* call, const auto& reference) {
      cases.push_back({prefix + call, reference, 8192});
    };
    add("exp(x)", IS(ifInRange(std::exp(x))));
    add("exp2(x)", IS(ifInRange(std::exp2(x))));
    add("exp10(x)", IS(ifInRange(exp10l(x))));
    add("log(x)", IS(std::log(x)));
    add("log2(x)", IS(std::log2(x)));
    add("log10(x)", IS(std::log10(x)));
    add("powr(x, y)", IS(ifInRange(powr(x, y))));
    add("sqrt(x)", IS(std::sqrt(x)));
    add("rsqrt(x)", IS(ifNormal(x, 1 / std::sqrt(x))));
    add("recip(x)", IS(std::abs(x) < 0x1p125 ? ifNormal(x, 1 / x) : kOpen));
    add("divide(x, y)", IS(x / y));
    add("sin(x)", IS(std::abs(x) <= 0x1p16 ? std::sin(x) : kOpen));
    add("cos(x)", IS(std::abs(x) <= 0x1p16 ? std::cos(x) : kOpen));
    add("tan(x)", IS(std::abs(x) <= 0x1p16 ? std::tan(x) : kOpen));
  }
  checkElementwise(kFloat, 1, cases);
}

TEST(Math, RelaxedForms) {
  checkElementwise(
      kFloat, 2,
      {
          {"sin(x)", IS(std::abs(x) < 100 ? ifNormal(x, std::sin(x)) : kOpen), 8192},
          {"cos(x)", IS(std::abs(x) < 100 ? std::cos(x) : kOpen), 8192},
          {"exp(x)", IS(ifNormal(x, std::exp(x))), 3},
          {"log(x)", IS(ifNormal(x, std::log(x))), 3},
          {"pow(x, y)", IS(std::abs(y) < 1e6 ? ifNormal(x, std::pow(x, y)) : kOpen), 8192},
      },
      "-cl-fast-relaxed-math");
}

}  // namespace
}  // namespace heddle::test
