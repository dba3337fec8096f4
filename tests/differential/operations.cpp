#include "operations.h"

#include <algorithm>
#include <cmath>

namespace heddle::differential {
namespace {

Lane bitsOf(Type type, Integer integer) {
  return type.asUnsigned().wrap(integer);
}

Integer saturated(Type type, Integer integer) {
  return std::clamp(integer, type.lowest(), type.highest());
}

// Only the product of two ulongs wraps, and none of its bits are lost.
Integer product(Integer a, Integer b) {
  return static_cast<Integer>(static_cast<unsigned __int128>(a) * b);
}

int shiftCount(Type type, Integer count) {
  return static_cast<int>(count & (type.promoted().bits() - 1));
}

Integer rotated(Type type, Integer integer, Integer by) {
  const int count = static_cast<int>(by & (type.bits() - 1));
  const Integer bits = bitsOf(type, integer);
  return bits << count | bits >> (type.bits() - count);
}

double fused(Type type, double a, double b, double c) {
  return type.scalar == Scalar::Float ? std::fmaf(a, b, c) : std::fma(a, b, c);
}

#define MEANING(T, result)                                                   \
  []([[maybe_unused]] Type type, [[maybe_unused]] T a, [[maybe_unused]] T b, \
     [[maybe_unused]] T c) -> T { return result; }
#define ON_INTEGERS(result) MEANING(Integer, result), nullptr
#define ON_REALS(result) nullptr, MEANING(double, result)
#define ON_BOTH(result) MEANING(Integer, result), MEANING(double, result)

const Operation kOperations[] = {
    {"+", Form::Arithmetic, 2, ON_BOTH(a + b)},
    {"-", Form::Arithmetic, 2, ON_BOTH(a - b)},
    {"*", Form::Arithmetic, 2, MEANING(Integer, product(a, b)), MEANING(double, (a * b))},
    {"/", Form::Division, 2, ON_INTEGERS(a / b)},
    {"%", Form::Division, 2, ON_INTEGERS(a % b)},
    {"&", Form::Bitwise, 2, ON_INTEGERS((a & b))},
    {"|", Form::Bitwise, 2, ON_INTEGERS(a | b)},
    {"^", Form::Bitwise, 2, ON_INTEGERS(a ^ b)},
    {"<<", Form::Bitwise, 2, ON_INTEGERS(a << shiftCount(type, b))},
    {">>", Form::Bitwise, 2, ON_INTEGERS(a >> shiftCount(type, b))},
    {"~", Form::Prefix, 1, ON_INTEGERS(~a)},
    {"<", Form::Comparison, 2, ON_BOTH(a < b)},
    {"<=", Form::Comparison, 2, ON_BOTH(a <= b)},
    {">", Form::Comparison, 2, ON_BOTH(a > b)},
    {">=", Form::Comparison, 2, ON_BOTH(a >= b)},
    {"==", Form::Comparison, 2, ON_BOTH(a == b)},
    {"!=", Form::Comparison, 2, ON_BOTH(a != b)},
    {"min", Form::Call, 2, ON_INTEGERS(std::min(a, b))},
    {"max", Form::Call, 2, ON_INTEGERS(std::max(a, b))},
    {"add_sat", Form::Call, 2, ON_INTEGERS(saturated(type, a + b))},
    {"sub_sat", Form::Call, 2, ON_INTEGERS(saturated(type, a - b))},
    {"hadd", Form::Call, 2, ON_INTEGERS((a + b) >> 1)},
    {"mul_hi", Form::Call, 2, ON_INTEGERS(product(a, b) >> type.bits())},
    {"rotate", Form::Call, 2, ON_INTEGERS(rotated(type, a, b))},
    {"clz", Form::Call, 1, ON_INTEGERS(type.bits() - std::bit_width(bitsOf(type, a)))},
    {"popcount", Form::Call, 1, ON_INTEGERS(std::popcount(bitsOf(type, a)))},
    {"bitselect", Form::Call, 3, ON_INTEGERS((a & ~c) | (b & c))},
    {"select", Form::Call, 3,
     ON_INTEGERS((type.isVector() ? bitsOf(type, c) >> (type.bits() - 1) : c) != 0 ? b : a)},
    {"fabs", Form::Call, 1, ON_REALS(std::fabs(a))},
    {"floor", Form::Call, 1, ON_REALS(std::floor(a))},
    {"ceil", Form::Call, 1, ON_REALS(std::ceil(a))},
    {"trunc", Form::Call, 1, ON_REALS(std::trunc(a))},
    {"round", Form::Call, 1, ON_REALS(std::round(a))},
    {"rint", Form::Call, 1, ON_REALS(std::rint(a))},
    {"fmin", Form::Call, 2, ON_REALS(std::fmin(a, b))},
    {"fmax", Form::Call, 2, ON_REALS(std::fmax(a, b))},
    {"fma", Form::Call, 3, ON_REALS(fused(type, a, b, c))},
};

// A macro keeps the shrinker from parting an unspecified value and its clamp.
const Operation kLooseOperations[] = {
    {"sin", Form::Call, 1, ON_REALS(std::sin(a))},
    {"cos", Form::Call, 1, ON_REALS(std::cos(a))},
    {"atan", Form::Call, 1, ON_REALS(std::atan(a))},
    {"tanh", Form::Call, 1, ON_REALS(std::tanh(a))},
    {"exp", Form::Call, 1, ON_REALS(std::exp(a))},
    {"log", Form::Call, 1, ON_REALS(std::log(a))},
    {"sqrt", Form::Call, 1, ON_REALS(std::sqrt(a))},
    {"CLAMPED_CAST", Form::Call, 1, ON_REALS(5), "(a) (float)clamp((int)(a), 1, 9)"},
    {"CLAMPED_QUOTIENT", Form::Call, 2, ON_INTEGERS(5), "(a, b) clamp((a) / (b), 1, 9)"},
    {"CLAMPED_REMAINDER", Form::Call, 2, ON_INTEGERS(5), "(a, b) clamp((a) % (b), 1, 9)"},
};

bool overflows(Type operands, Integer result) {
  const Type type = operands.promoted();
  return type.isSigned() && result != saturated(type, result);
}

}  // namespace

Type Operation::resultType(Type operands) const {
  if (form != Form::Comparison) return operands;
  return operands.isVector() ? operands.asSigned() : kInt;
}

std::optional<Lane> Operation::apply(Type operands, Lane a, Lane b, Lane c) const {
  const Lane truth = operands.isVector() ? ~Lane{0} : 1;
  if (operands.isReal()) {
    const double result = onReals(operands, Type::realOf(a), Type::realOf(b), Type::realOf(c));
    if (form == Form::Comparison) return result != 0 ? truth : 0;
    return operands.round(result);
  }

  const Integer left = operands.integerOf(a);
  const Integer right = operands.integerOf(b);
  if (form == Form::Division && (right == 0 || overflows(operands, left / right))) return {};

  const Integer result = onIntegers(operands, left, right, operands.integerOf(c));
  if (form == Form::Arithmetic && overflows(operands, result)) return {};
  if (form == Form::Comparison) return result != 0 ? truth : 0;
  return operands.wrap(result);
}

std::span<const Operation> exactOperations() {
  return kOperations;
}

const Operation& operationSpelled(std::string_view spelling) {
  const Operation* exact = std::ranges::find(kOperations, spelling, &Operation::spelling);
  if (exact != std::end(kOperations)) return *exact;
  return *std::ranges::find(kLooseOperations, spelling, &Operation::spelling);
}

Lane convertLane(Type from, Type to, Lane lane, bool saturate) {
  if (!from.isReal()) {
    const Integer integer = from.integerOf(lane);
    if (to.isReal()) return to.round(integer);
    return to.wrap(saturate ? saturated(to, integer) : integer);
  }

  const double real = Type::realOf(lane);
  if (to.isReal()) return to.round(real);
  if (std::isnan(real)) return 0;
  return to.wrap(saturated(to, static_cast<Integer>(std::clamp(real, -0x1p70, 0x1p70))));
}

}  // namespace heddle::differential
