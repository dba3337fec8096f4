// Compares expressions with a host reference, many of them in one kernel.
#pragma once

#include <functional>
#include <optional>

#include "numbers.h"

namespace heddle::test {

// Nothing where the specification leaves the result open.
using Expected = std::optional<Number>;

struct Case {
  // Of `x`, `y` and `z`, and of `n`, small ints. `whole` and `count` take second results, and
  // VECTOR(name) appends the width to a name.
  std::string expression;
  std::function<Expected(Number x, Number y, Number z, int n)> reference;
  // At 0, the result must be the correctly rounded one.
  double ulps = 0;
  // If it is not the operands' type.
  std::optional<Type> result;
};

// Operands are every pair of the type's landmarks, then random ones.
void checkElementwise(const Type& type, int width, const std::vector<Case>& cases,
                      const std::string& options = "");

// Whether `actual` is within `ulps` of `exact`. NaN, infinity and the sign of zero must match.
bool agrees(const Type& type, Number actual, Number exact, double ulps);

}  // namespace heddle::test

// A reference from one expression.
#define IS(...)                                                                        \
  [=]([[maybe_unused]] Number x, [[maybe_unused]] Number y, [[maybe_unused]] Number z, \
      [[maybe_unused]] int n) -> Expected { return __VA_ARGS__; }
