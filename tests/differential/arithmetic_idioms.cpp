// Idioms that compute in a particular way.
#include "idioms.h"
#include "site.h"

namespace heddle::differential {
namespace {

Expression bitwiseFunction(Random& random, const Expression& a, const Expression& b,
                           const Expression& c) {
  switch (random.below(4)) {
    case 0: return (a & b) ^ (a & c) ^ (b & c);
    case 1: return (a & b) | (c & (a | b));
    case 2: return (a & b) | (apply("~", {a}) & c);
    default: break;
  }

  Expression result = a;
  for (const Expression& operand : {b, c, a, b}) {
    result = apply(result, random.among({"&", "|", "^", "^"}), operand);
  }
  return result;
}

// The host allows for a difference there, so nothing may read it. It starts far from any result.
Expression looseOutput(Site& site, Type type, double tolerance) {
  const int array =
      site.scope.reserve({.fields = {type},
                          .count = site.items(),
                          .isArgument = true,
                          .tolerance = tolerance,
                          .initial = std::vector(site.items(), constant(type, -1000).constant)});
  return site.at(array, site.item());
}

// It stays below 10 for the inputs' values, so that the errors of many terms stay small.
Expression transcendental(Random& random, const Expression& x) {
  const Expression size = apply("fabs", {x});
  switch (random.below(5)) {
    case 0: return apply("exp", {constant(x.type, 1) - size});
    case 1: return apply("log", {size + 1});
    case 2: return apply("sqrt", {size});
    default: return apply(random.among({"sin", "cos", "atan", "tanh"}), {x});
  }
}

}  // namespace

// The rounds of a hash: bitwise functions of three words, and sums with terms that do not change.
void addHashRounds(Site& site) {
  const Type type = site.random.among({kUInt, kUInt, kUInt, kULong});
  const std::array state{site.result(type), site.result(type), site.result(type)};
  const Expression key = site.scope.reserveVariable(type);
  for (const Expression& word : {state[0], state[1], state[2], key}) {
    site.add(assign(word, site.data(type)));
  }

  Block round;
  for (int word = 0; word < 3; ++word) {
    const Expression& next = state[(word + 1) % 3];
    const Expression mixed = bitwiseFunction(site.random, state[word], next, state[(word + 2) % 3]);
    const Expression sum = mixed + key + apply(next, "rotate", 7) + site.random.bits();
    round.push_back(assign(state[word], apply(sum, "rotate", site.random.between(1, 31))));
  }
  site.add(loop(site.counter(), site.given(site.length()), site.padded(round)));
}

// Quotients by constants and the high halves of products, in 64 bits.
void addWideArithmetic(Site& site) {
  const Expression hash = site.result(kULong);
  site.add(assign(hash, site.data(kULong)));
  for (int steps = site.random.between(1, 3); steps > 0; --steps) {
    const Expression x = convert(site.random.among({kULong, kULong, kLong}), hash);
    const auto divisor = site.random.among<Integer>({3, 7, 10, 1000000007, (1LL << 61) - 1});
    site.add(stir(hash, apply(x, site.random.among({"/", "%"}), divisor)));
    site.add(stir(hash, apply(hash, "mul_hi", site.data(kULong))));
  }
}

// A branch on data whose sides only compute a little.
void addShortBranch(Site& site) {
  const Expression hash = site.result(kUInt);
  const Expression other = site.result(kUInt);
  const auto side = [&] {
    return Block{stir(hash, other), assign(other, (other ^ hash) * site.random.between(3, 99))};
  };

  site.add({assign(hash, site.data(kUInt)), assign(other, site.data(kUInt))});
  for (int branches = site.random.between(1, 3); branches > 0; --branches) {
    site.add(when(hash & (1 << site.random.below(9)), side()));
  }
}

// A volatile private integer, as kernels use to steer a GPU's compiler.
void addVolatile(Site& site) {
  const Type type = site.scope.integerType();
  const Expression variable = site.scope.reserveVariable(type, /*isVolatile=*/true);
  site.add(assign(variable, site.expressions.value(type, Shape::Varying, 1)));
  site.add(when(site.expressions.condition(Shape::Varying), {assign(variable, variable ^ 9)}));
  site.add(stir(site.result(kUInt), variable));
}

// A cast that is out of range or a division by zero gives some value, and the kernel goes on.
void addUnspecifiedValue(Site& site) {
  const bool divides = site.random.percent(50);
  const int troublesome = divides ? 0 : 1000;
  const Expression operand = site.random.percent(85) ? site.given(troublesome) : site.data(kInt);
  const Expression value =
      divides ? apply(site.random.among({"CLAMPED_QUOTIENT", "CLAMPED_REMAINDER"}),
                      {site.random.percent(60) ? constant(kInt, 100) : site.data(kInt), operand})
              : apply("CLAMPED_CAST", {convert(kFloat, operand) * 1'000'000'000});

  // The branch makes an argument worth fixing.
  const Statement store = assign(looseOutput(site, kInt, kClampedTolerance), value);
  const Statement trace = stir(site.result(kUInt), site.item());
  site.add(when(operand > -1, {store, trace}));
}

// for (i < n) sum += f(x[i]) * g(x[i]), with functions that are exact only within some ulp.
void addMath(Site& site) {
  const Type type = site.random.among({kFloat, kFloat, kFloat, kFloat, kDouble});
  const int length = site.items() <= 4 ? site.length() : site.random.between(1, 6);
  const int values = site.input(type, site.items() + length);
  const Expression end = site.loaded(length);
  const Expression index = site.counter();
  const Expression sum = site.scope.reserveVariable(type);

  const Expression x = site.at(values, site.item() + index);
  const Expression term = apply("sin", {x}) * transcendental(site.random, x + 1);
  site.add({assign(sum, constant(type, 0)), loop(index, end, {assign(sum, sum + term)}),
            assign(looseOutput(site, type, type == kFloat ? 1e-3 : 1e-11), sum)});
}

}  // namespace heddle::differential
