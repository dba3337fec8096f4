#include "numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace heddle::test {
namespace {

Number roundToInteger(Number value, Rounding rounding) {
  switch (rounding) {
    case Rounding::TowardZero: return std::trunc(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::Down: return std::floor(value);
    default: return std::rint(value);
  }
}

}  // namespace

Number Type::lowest() const {
  if (isFloating()) return -highest();
  return isSigned ? -highest() - 1 : 0;
}

Number Type::highest() const {
  if (isFloating()) return std::ldexp(1 - std::ldexp(1.0L, -precision), maxExponent() + 1);
  return std::ldexp(1.0L, isSigned ? bits - 1 : bits) - 1;
}

Number Type::ulp(Number value) const {
  const int exponent = std::clamp(std::ilogb(value), 1 - maxExponent(), maxExponent());
  return std::ldexp(1.0L, exponent + 1 - precision);
}

Number Type::round(Number value, Rounding rounding) const {
  if (!isFloating()) {
    if (std::isnan(value)) return 0;
    return std::clamp(roundToInteger(value, rounding), lowest(), highest()) + 0.0L;
  }
  if (!std::isfinite(value)) return value;

  const Number rounded = roundToInteger(value / ulp(value), rounding) * ulp(value);
  if (std::abs(rounded) <= highest()) return rounded;
  const bool outward =
      rounding == Rounding::NearestEven || rounding == (value > 0 ? Rounding::Up : Rounding::Down);
  return std::copysign(outward ? HUGE_VALL : highest(), value);
}

Number Type::fromBits(std::uint64_t pattern) const {
  if (!isFloating()) {
    pattern <<= 64 - bits;
    if (isSigned) return static_cast<std::int64_t>(pattern) >> (64 - bits);
    return pattern >> (64 - bits);
  }
  if (bits == 16) return static_cast<float>(std::bit_cast<_Float16, std::uint16_t>(pattern));
  if (bits == 32) return std::bit_cast<float, std::uint32_t>(pattern);
  return std::bit_cast<double>(pattern);
}

std::uint64_t Type::toBits(Number value) const {
  if (!isFloating()) {
    const std::uint64_t pattern =
        value < 0 ? static_cast<std::int64_t>(value) : static_cast<std::uint64_t>(value);
    return pattern << (64 - bits) >> (64 - bits);
  }
  if (bits == 64) return std::bit_cast<std::uint64_t, double>(value);
  const auto single = static_cast<float>(value);
  if (bits == 32) return std::bit_cast<std::uint32_t>(single);
  return std::bit_cast<std::uint16_t>(static_cast<_Float16>(single));
}

std::vector<Number> Type::landmarks() const {
  std::vector<Number> magnitudes{0, 1, 2, 3, highest()};
  if (isFloating()) {
    const Number overflowOfExp = std::log(highest());
    magnitudes.insert(magnitudes.end(), {0.5, 1.5, 2.5, HUGE_VALL, NAN, ulp(0), overflowOfExp + 0.5,
                                         std::ldexp(1.0L, 1 - maxExponent()), 0x1p31L, 0x1p63L});
  } else {
    magnitudes.insert(magnitudes.end(), {highest() + 1, highest() - 1, Number(bits)});
  }

  std::vector<Number> values;
  for (const Number magnitude : magnitudes) {
    values.insert(values.end(), {round(magnitude), round(-magnitude)});
  }
  return values;
}

Number Type::draw(std::mt19937_64& random) const {
  if (random() % 4 == 0) return fromBits(random());
  if (!isFloating()) return fromBits(static_cast<std::int64_t>(random()) >> (63 - random() % bits));

  const Number unit = std::uniform_real_distribution<double>(-1, 1)(random);
  switch (random() % 4) {
    case 0: return round(unit * 2);
    case 1: return round(unit * maxExponent());
    case 2: return round(1 + std::ldexp(unit, -static_cast<int>(random() % precision)));
    default: return round(std::ldexp(unit, static_cast<int>(random() % 48) - 16));
  }
}

Type integerType(int bits, bool isSigned) {
  return *std::ranges::find_if(kIntegerTypes, [&](const Type& type) {
    return type.bits == bits && type.isSigned == isSigned;
  });
}

std::vector<std::byte> encode(const Type& type, const std::vector<Number>& values) {
  std::vector<std::byte> bytes(values.size() * type.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t pattern = type.toBits(values[i]);
    std::memcpy(&bytes[i * type.size()], &pattern, type.size());
  }
  return bytes;
}

Number decode(const Type& type, const std::byte* bytes) {
  std::uint64_t pattern = 0;
  std::memcpy(&pattern, bytes, type.size());
  return type.fromBits(pattern);
}

}  // namespace heddle::test
