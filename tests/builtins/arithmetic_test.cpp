// Integer, relational and common functions, and conversions.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "elementwise.h"

namespace heddle::test {
namespace {

constexpr Expected kOpen = std::nullopt;

// Modulo 2^128, which holds every product.
__uint128_t wide(Number x) {
  return static_cast<__int128>(x);
}

Number saturatedMad(const Type& type, Number x, Number y, Number z) {
  if (std::abs(x * y) > 0x1p100L) return type.round(x * y);
  return type.round(static_cast<__int128>((wide(x) * wide(y)) + wide(z)));
}

std::uint64_t reversed(std::uint64_t pattern, int bits) {
  return __builtin_bitreverse64(pattern) >> (64 - bits);
}

std::vector<Case> integerCases(const Type& type) {
  const int bits = type.bits;
  const Type asUnsigned = integerType(bits, false);
  const auto pattern = [=](Number x) { return type.toBits(x); };
  const auto highProduct = [=](Number x, Number y) { return (wide(x) * wide(y)) >> bits; };
  const auto exact = [](Number x) { return static_cast<__int128>(x); };
  const auto divides = [=](Number x, Number y) { return y != 0 && x / y <= type.highest(); };
  const auto rotated = [=](Number x, Number y) {
    const int count = pattern(y) % bits;
    return (pattern(x) << count) | (__uint128_t{pattern(x)} >> (bits - count));
  };

  std::vector<Case> cases{
      {"x / y", IS(divides(x, y) ? type.fromBits(exact(x) / exact(y)) : kOpen)},
      {"x % y", IS(divides(x, y) ? type.fromBits(exact(x) % exact(y)) : kOpen)},
      {"abs(x)", IS(std::abs(x)), 0, asUnsigned},
      {"abs_diff(x, y)", IS(std::abs(x - y)), 0, asUnsigned},
      {"add_sat(x, y)", IS(type.round(x + y))},
      {"sub_sat(x, y)", IS(type.round(x - y))},
      {"hadd(x, y)", IS(type.fromBits((wide(x) + wide(y)) >> 1))},
      {"rhadd(x, y)", IS(type.fromBits((wide(x) + wide(y) + 1) >> 1))},
      {"min(x, y)", IS(std::min(x, y))},
      {"max(x, y)", IS(std::max(x, y))},
      {"clamp(x, y, z)", IS(y <= z ? std::clamp(x, y, z) : kOpen)},
      {"mul_hi(x, y)", IS(type.fromBits(highProduct(x, y)))},
      {"mad_hi(x, y, z)", IS(type.fromBits(highProduct(x, y) + wide(z)))},
      {"mad_sat(x, y, z)", IS(saturatedMad(type, x, y, z))},
      {"clz(x)", IS(std::countl_zero(pattern(x)) - (64 - bits))},
      {"ctz(x)", IS(std::min(std::countr_zero(pattern(x)), bits))},
      {"popcount(x)", IS(std::popcount(pattern(x)))},
      {"rotate(x, y)", IS(type.fromBits(rotated(x, y)))},
      {"bitselect(x, y, z)", IS(type.fromBits((wide(x) & ~wide(z)) | (wide(y) & wide(z))))},
      {"bit_reverse(x)", IS(type.fromBits(reversed(pattern(x), bits)))},
      {"bitfield_insert(x, y, 2, 5)", IS(type.fromBits((wide(x) & ~0x7c) | (wide(y) << 2 & 0x7c)))},
      {fmt::format("bitfield_insert(x, y, 0, {})", bits), IS(y)},
      {"bitfield_extract_unsigned(x, 3, 4)", IS(pattern(x) >> 3 & 15), 0, asUnsigned},
      {"bitfield_extract_unsigned(x, 3, 0)", IS(0), 0, asUnsigned},
      {"bitfield_extract_signed(x, 3, 4)", IS(static_cast<std::int8_t>(pattern(x) << 1) >> 4), 0,
       integerType(bits, true)},
  };
  if (bits < 64) {
    cases.push_back({fmt::format("upsample(x, VECTOR(as_{})(y))", asUnsigned.name),
                     IS(std::ldexp(x, bits) + pattern(y)), 0,
                     integerType(2 * bits, type.isSigned)});
  }
  if (bits == 32) {
    cases.push_back(
        {"mad24(x, y, z)",
         IS(std::abs(x) + std::abs(y) < 0x1p23 ? type.fromBits(wide((x * y) + z)) : kOpen)});
  }
  return cases;
}

TEST(Integer, Scalars) {
  for (const Type& type : kIntegerTypes) {
    checkElementwise(type, 1, integerCases(type));
  }
}

TEST(Integer, Vectors) {
  checkElementwise(kShort, 3, integerCases(kShort));
  checkElementwise(kUchar, 16, {{"clamp(x, (uchar)9, (uchar)99)", IS(std::clamp(x, 9.0L, 99.0L))}});
}

Number packedDot(const Type& left, Number x, const Type& right, Number y) {
  Number sum = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    sum += left.fromBits(wide(x) >> shift) * right.fromBits(wide(y) >> shift);
  }
  return sum;
}

TEST(Integer, DotProducts) {
  checkElementwise(
      kUint, 1,
      {
          {"dot(as_uchar4(x), as_uchar4(y))", IS(packedDot(kUchar, x, kUchar, y))},
          {"dot(as_char4(x), as_uchar4(y))", IS(packedDot(kChar, x, kUchar, y)), 0, kInt},
          {"dot_4x8packed_us_int(x, y)", IS(packedDot(kUchar, x, kChar, y)), 0, kInt},
          {"dot_acc_sat_4x8packed_uu_uint(x, y, z)",
           IS(kUint.round(packedDot(kUchar, x, kUchar, y) + z))},
          {"dot_acc_sat_4x8packed_ss_int(x, y, z)",
           IS(kInt.round(packedDot(kChar, x, kChar, y) + kInt.fromBits(wide(z)))), 0, kInt},
      });
}

std::vector<Case> relationalCases(const Type& type, int width) {
  const Type mask = integerType(type.bits, true);
  const Type result = width == 1 ? kInt : mask;
  const int truth = width == 1 ? 1 : -1;
  const Number smallestNormal = std::ldexp(1.0L, 1 - type.maxExponent());
  const auto selects = [=](Number z) { return width == 1 ? type.toBits(z) != 0 : std::signbit(z); };

  return {
      {"isequal(x, y)", IS(truth * (x == y)), 0, result},
      {"isnotequal(x, y)", IS(truth * (x != y)), 0, result},
      {"isgreater(x, y)", IS(truth * (x > y)), 0, result},
      {"isgreaterequal(x, y)", IS(truth * (x >= y)), 0, result},
      {"isless(x, y)", IS(truth * (x < y)), 0, result},
      {"islessequal(x, y)", IS(truth * (x <= y)), 0, result},
      {"islessgreater(x, y)", IS(truth * std::islessgreater(x, y)), 0, result},
      {"isordered(x, y)", IS(truth * !std::isunordered(x, y)), 0, result},
      {"isunordered(x, y)", IS(truth * std::isunordered(x, y)), 0, result},
      {"isnan(x)", IS(truth * std::isnan(x)), 0, result},
      {"isinf(x)", IS(truth * std::isinf(x)), 0, result},
      {"isfinite(x)", IS(truth * std::isfinite(x)), 0, result},
      {"isnormal(x)", IS(truth * (std::isfinite(x) && std::abs(x) >= smallestNormal)), 0, result},
      {"signbit(x)", IS(truth * std::signbit(x)), 0, result},
      {fmt::format("select(x, y, VECTOR(as_{})(z))", mask.name), IS(selects(z) ? y : x)},
  };
}

TEST(Relational, TruthIsOneInScalarsAndMinusOneInVectors) {
  for (const Type& type : kFloatingTypes) {
    checkElementwise(type, 1, relationalCases(type, 1));
    checkElementwise(type, 2, relationalCases(type, 2));
  }
}

TEST(Relational, AnyAndAll) {
  checkElementwise(kInt, 1,
                   {
                       {"any((int3)(x, y, z))", IS(x < 0 || y < 0 || z < 0)},
                       {"all((int3)(x, y, z))", IS(x < 0 && y < 0 && z < 0)},
                       {"any((long16)((long8)0, 0, 0, 0, x, 0, 0, y, 0))", IS(x < 0 || y < 0)},
                       {"all(as_char4(x))", IS((wide(x) & 0x80808080) == 0x80808080)},
                   });
}

bool isModest(Number x, Number y, Number z) {
  return std::ranges::all_of(std::array{x, y, z}, [](Number v) { return v > 0.01 && v < 10; });
}

Number smoothStep(Number t) {
  t = std::clamp(t, 0.0L, 1.0L);
  return t * t * (3 - (2 * t));
}

Expected normalizedX(Number x, Number y) {
  if (std::isunordered(x, y)) return NAN;
  if (std::isinf(x) || std::isinf(y)) {
    return std::copysign(std::isinf(x), x) / std::hypot(1.0L * std::isinf(x), std::isinf(y));
  }
  return x == 0 ? x : x / std::hypot(x, y);
}

TEST(Common, CommonAndGeometricFunctions) {
  for (const Type& type : kFloatingTypes) {
    const auto vector = [&](const char* text) {
      return fmt::format(fmt::runtime(text), type.name);
    };
    checkElementwise(
        type, 1,
        {
            {"min(x, y)", IS(std::islessgreater(x, y) ? std::min(x, y) : kOpen)},
            {"max(x, y)", IS(std::islessgreater(x, y) ? std::max(x, y) : kOpen)},
            {"clamp(x, y, z)", IS(y < z && x != 0 ? std::fmin(std::fmax(x, y), z) : kOpen)},
            {"degrees(x)", IS(x * 180 / M_PIl), 2},
            {"radians(x)", IS(x * M_PIl / 180), 2},
            {"step(x, y)", IS(y < x ? 0 : 1)},
            {"sign(x)", IS(std::isnan(x) ? 0
                           : x == 0      ? x
                                         : std::copysign(1.0L, x))},
            {"mix(x, y, z)", IS(isModest(x, y, z) && x < y ? x + ((y - x) * z) : kOpen), 4},
            {"smoothstep(x, y, z)",
             IS(isModest(x, y, z) && x < y ? smoothStep((z - x) / (y - x)) : kOpen), 16},
            {vector("dot(({0}3)(x, y, z), ({0}3)(y, z, x))"),
             IS(isModest(x, y, z) ? (x * y) + (y * z) + (z * x) : kOpen), 4},
            {vector("cross(({0}3)(x, y, 0), ({0}3)(-y, z, 0)).z"),
             IS(isModest(x, y, z) ? (x * z) + (y * y) : kOpen), 4},
            {vector("length(({}3)(x, y, z))"), IS(std::sqrt((x * x) + (y * y) + (z * z))), 4},
            {vector("distance(({0}2)(x, 0), ({0}2)(0, y))"), IS(std::sqrt((x * x) + (y * y))), 4},
            {vector("normalize(({}2)(x, y)).x"), IS(normalizedX(x, y)), 4},
        });
  }
}

TEST(Common, FastLengths) {
  checkElementwise(
      kFloat, 1,
      {
          {"fast_length((float2)(x, y))", IS(isModest(x, y, z) ? std::hypot(x, y) : kOpen), 8192},
          {"fast_normalize((float2)(x, y)).x", IS(isModest(x, y, z) ? normalizedX(x, y) : kOpen),
           8192},
          {"fast_normalize((float4)(x - x)).z", IS(std::isfinite(x) ? 0 : kOpen)},
      });
}

struct Mode {
  const char* suffix;
  Rounding rounding;
};

constexpr std::array kModes{Mode{"_rte", Rounding::NearestEven}, Mode{"_rtz", Rounding::TowardZero},
                            Mode{"_rtp", Rounding::Up}, Mode{"_rtn", Rounding::Down}};

void addConversions(std::vector<Case>& cases, const Type& from, const Type& to, int width) {
  const auto add = [&](const std::string& suffix, const auto& reference) {
    const std::string size = width == 1 ? "" : std::to_string(width);
    cases.push_back({fmt::format("convert_{}{}{}(x)", to.name, size, suffix), reference, 0, to});
  };

  if (to.isFloating()) {
    add("", IS(to.round(x)));
    for (const Mode& mode : kModes) {
      add(mode.suffix, IS(to.round(x, mode.rounding)));
    }
  } else if (from.isFloating()) {
    add("", IS(x >= to.lowest() && x <= to.highest() ? std::trunc(x) : kOpen));
    for (const Mode& mode : kModes) {
      add(std::string("_sat") + mode.suffix, IS(to.round(x, mode.rounding)));
    }
  } else {
    add("", IS(to.fromBits(wide(x))));
    add("_sat", IS(to.round(x)));
  }
}

TEST(Conversion, BetweenAllTypes) {
  for (const Type& from : kAllTypes) {
    std::vector<Case> cases;
    for (const Type& to : kAllTypes) {
      addConversions(cases, from, to, 1);
    }
    checkElementwise(from, 1, cases);
  }
}

TEST(Conversion, OfVectors) {
  std::vector<Case> cases;
  addConversions(cases, kDouble, kUchar, 3);
  addConversions(cases, kDouble, kHalf, 3);
  checkElementwise(kDouble, 3, cases);
}

TEST(Conversion, ByCastAndThroughHalfStores) {
  for (const Type& from : {kFloat, kDouble}) {
    std::vector<Case> cases{{"(half)x", IS(kHalf.round(x)), 0, kHalf}};
    for (const Mode& mode : kModes) {
      cases.push_back(
          {fmt::format("vstore_half{}(x, 1, (half*)&count), vload_half(1, (half*)&count)",
                       mode.suffix),
           IS(kHalf.round(x, mode.rounding)), 0, kFloat});
    }
    checkElementwise(from, 1, cases);
  }
}

}  // namespace
}  // namespace heddle::test
