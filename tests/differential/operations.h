// The operators and built-in functions of generated kernels, each with its meaning on the host.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "types.h"

namespace heddle::differential {

enum class Form {
  Arithmetic,  // An infix operator whose signed result must not overflow.
  Division,    // The same, and its divisor must not be zero.
  Bitwise,
  Comparison,
  Prefix,
  Call,
};

// All the operands have one type.
struct Operation {
  std::string_view spelling;
  Form form;
  int arity;
  // Null where it does not apply.
  Integer (*onIntegers)(Type type, Integer a, Integer b, Integer c);
  double (*onReals)(Type type, double a, double b, double c);
  // The parameters and body of a macro, if it is one.
  std::string_view macro;

  bool accepts(Type type) const {
    return type.isReal() ? onReals != nullptr : onIntegers != nullptr;
  }

  Type resultType(Type operands) const;

  // None if the result is undefined.
  std::optional<Lane> apply(Type operands, Lane a, Lane b = 0, Lane c = 0) const;
};

// Those with exact results, which any expression may use.
std::span<const Operation> exactOperations();

// Also finds the others, whose results may only go to a memory with a tolerance.
const Operation& operationSpelled(std::string_view spelling);

// The CLAMPED macros hold an unspecified value within 1 and 9. On the host they give the middle.
inline constexpr int kClampedTolerance = 4;

// From a real to an integer type it always saturates.
Lane convertLane(Type from, Type to, Lane lane, bool saturate);

}  // namespace heddle::differential
