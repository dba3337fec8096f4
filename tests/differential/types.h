// The types of generated kernels, and how the host holds their values.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

namespace heddle::differential {

enum class Scalar { Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double };

// An integer, extended as its type's sign asks, or the bits of a double.
using Lane = std::uint64_t;
using Value = std::array<Lane, 8>;

// Holds every integer of every type, and the exact sum of two.
using Integer = __int128;

struct Type {
  Scalar scalar = Scalar::Int;
  int width = 1;

  bool operator==(const Type&) const = default;

  bool isReal() const { return scalar >= Scalar::Float; }
  bool isSigned() const { return !isReal() && static_cast<int>(scalar) % 2 == 0; }
  bool isVector() const { return width > 1; }

  int bits() const {
    constexpr std::array kBits{8, 8, 16, 16, 32, 32, 64, 64, 32, 64};
    return kBits[static_cast<int>(scalar)];
  }

  // Also the alignment.
  int size() const { return bits() / 8 * (width == 3 ? 4 : width); }

  Type component() const { return {scalar}; }
  Type withWidth(int newWidth) const { return {scalar, newWidth}; }

  // Integer types of the same size.
  Type asSigned() const { return {Scalar(2 * std::countr_zero(bits() / 8U)), width}; }
  Type asUnsigned() const { return {Scalar(2 * std::countr_zero(bits() / 8U) + 1), width}; }

  // The type in which C does arithmetic on this one.
  Type promoted() const { return !isVector() && bits() < 32 ? Type{Scalar::Int} : *this; }

  Integer lowest() const { return isSigned() ? -(Integer{1} << (bits() - 1)) : 0; }
  Integer highest() const { return (Integer{1} << (isSigned() ? bits() - 1 : bits())) - 1; }

  Integer integerOf(Lane lane) const {
    return isSigned() ? Integer{static_cast<std::int64_t>(lane)} : Integer{lane};
  }

  Lane wrap(Integer integer) const {
    const int spare = 64 - bits();
    const Lane shifted = static_cast<Lane>(integer) << spare;
    return isSigned() ? static_cast<Lane>(static_cast<std::int64_t>(shifted) >> spare)
                      : shifted >> spare;
  }

  static double realOf(Lane lane) { return std::bit_cast<double>(lane); }

  template <typename Number>
  Lane round(Number number) const {
    return std::bit_cast<Lane>(scalar == Scalar::Float ? double{static_cast<float>(number)}
                                                       : static_cast<double>(number));
  }

  std::string name() const {
    constexpr std::array kNames{"char", "uchar", "short", "ushort", "int",
                                "uint", "long",  "ulong", "float",  "double"};
    return kNames[static_cast<int>(scalar)] + (isVector() ? std::to_string(width) : "");
  }
};

inline constexpr Type kInt{Scalar::Int};
inline constexpr Type kUInt{Scalar::UInt};
inline constexpr Type kLong{Scalar::Long};
inline constexpr Type kULong{Scalar::ULong};
inline constexpr Type kFloat{Scalar::Float};
inline constexpr Type kDouble{Scalar::Double};

}  // namespace heddle::differential
