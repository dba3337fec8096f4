// OpenCL's scalar types on the host. A long double holds every value of each exactly.
#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::test {

using Number = long double;

enum class Rounding { NearestEven, TowardZero, Up, Down };

struct Type {
  std::string_view name;
  int bits;
  bool isSigned;
  int precision = 0;  // The bits of the significand, and 0 for an integer.

  bool isFloating() const { return precision != 0; }
  std::size_t size() const { return bits / 8; }
  int maxExponent() const { return (1 << (bits - precision - 1)) - 1; }

  Number lowest() const;
  Number highest() const;

  // The distance between the floating-point values around `value`.
  Number ulp(Number value) const;

  // To a value of the type. An integer saturates, and NaN becomes 0.
  Number round(Number value, Rounding rounding = Rounding::NearestEven) const;

  // The value whose bits are the low ones of `pattern`, and the reverse.
  Number fromBits(std::uint64_t pattern) const;
  std::uint64_t toBits(Number value) const;

  // The values at which functions have their edge cases.
  std::vector<Number> landmarks() const;

  // Of any magnitude, with more weight on the usual ones.
  Number draw(std::mt19937_64& random) const;
};

inline constexpr Type kChar{"char", 8, true};
inline constexpr Type kUchar{"uchar", 8, false};
inline constexpr Type kShort{"short", 16, true};
inline constexpr Type kUshort{"ushort", 16, false};
inline constexpr Type kInt{"int", 32, true};
inline constexpr Type kUint{"uint", 32, false};
inline constexpr Type kLong{"long", 64, true};
inline constexpr Type kUlong{"ulong", 64, false};
inline constexpr Type kHalf{"half", 16, true, 11};
inline constexpr Type kFloat{"float", 32, true, 24};
inline constexpr Type kDouble{"double", 64, true, 53};

inline const std::vector kIntegerTypes{kChar, kUchar, kShort, kUshort, kInt, kUint, kLong, kUlong};
inline const std::vector kFloatingTypes{kHalf, kFloat, kDouble};
inline const std::vector kAllTypes{kChar, kUchar, kShort, kUshort, kInt,   kUint,
                                   kLong, kUlong, kHalf,  kFloat,  kDouble};

Type integerType(int bits, bool isSigned);

std::vector<std::byte> encode(const Type& type, const std::vector<Number>& values);
Number decode(const Type& type, const std::byte* bytes);

}  // namespace heddle::test
