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

// All the operands have one type. Every result is exact, so that it can be compared.
struct Operation {
  std::string_view spelling;
  Form form;
  int arity;
  // Null where it does not apply.
  Integer (*onIntegers)(Type type, Integer a, Integer b, Integer c);
  double (*onReals)(Type type, double a, double b, double c);

  bool accepts(Type type) const {
    return type.isReal() ? onReals != nullptr : onIntegers != nullptr;
  }

  Type resultType(Type operands) const;

  // None if the result is undefined.
  std::optional<Lane> apply(Type operands, Lane a, Lane b = 0, Lane c = 0) const;
};

std::span<const Operation> allOperations();
const Operation& operationSpelled(std::string_view spelling);

// From a real to an integer type it always saturates.
Lane convertLane(Type from, Type to, Lane lane, bool saturate);

}  // namespace heddle::differential
