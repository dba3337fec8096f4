#include "expression_generator.h"

#include <algorithm>

namespace heddle::differential {

using Kind = Expression::Kind;

namespace {

bool isKnownToCompiler(const Expression& expression) {
  if (expression.operands.empty()) return expression.kind == Kind::Constant;
  return expression.kind != Kind::Element &&
         std::ranges::all_of(expression.operands, isKnownToCompiler);
}

}  // namespace

Expression ExpressionGenerator::value(Type type, Shape shape, int depth) {
  if (shape == Shape::Affine) return fit(type, affine());
  if (depth == 0) return leaf(type, shape);

  const auto operand = [&](Type of) { return value(of, shape, depth - 1); };
  switch (random_.below(16)) {
    case 0: return leaf(type, shape);
    case 1: return value(type, Shape::Uniform, depth - 1);
    case 2:
    case 3:
    case 4: return fit(type, load(shape, depth - 1));
    case 5: return conditional(condition(shape, depth - 1), operand(type), operand(type));
    case 6: return fit(type, operand(scope_.anyType()));
    case 7:
      if (type.isReal()) return operation(type, shape, depth);
      return {.kind = Kind::ConvertSaturated,
              .type = type,
              .operands = {operand(scope_.anyType().withWidth(type.width))}};
    default: return operation(type, shape, depth);
  }
}

Expression ExpressionGenerator::operation(Type type, Shape shape, int depth) {
  const Operation* chosen = &operationSpelled(random_.among({"+", "+", "-", "*"}));
  if (random_.percent(55)) {
    do {
      chosen = &exactOperations()[random_.below(static_cast<int>(exactOperations().size()))];
    } while (!chosen->accepts(type));
  }

  std::vector<Expression> operands(chosen->arity);
  std::ranges::generate(operands, [&] { return value(type, shape, depth - 1); });
  return convert(type, apply(chosen->spelling, std::move(operands)));
}

// Changes the width by a swizzle or by building a vector, and then converts.
Expression ExpressionGenerator::fit(Type type, Expression expression) {
  const int width = expression.type.width;
  if (width > 1 && (width != type.width || random_.percent(25))) {
    std::vector<int> components(type.width);
    std::ranges::generate(components, [&] { return random_.below(width); });
    expression = swizzle(std::move(expression), std::move(components));
  } else if (width != type.width) {
    Expression vector{.kind = Kind::Vector, .type = type};
    vector.operands.resize(type.width);
    std::ranges::generate(vector.operands, [&] { return leaf(type.component(), Shape::Uniform); });
    vector.operands[random_.below(type.width)] = convert(type.component(), std::move(expression));
    return vector;
  }
  return convert(type, std::move(expression));
}

Expression ExpressionGenerator::leaf(Type type, Shape shape) {
  if (shape == Shape::Varying && random_.percent(75)) {
    const std::optional<Expression> variable = scope_.readable(Shape::Varying);
    if (variable && random_.percent(65)) return fit(type, *variable);
    return fit(type, random_.percent(50) ? affineBase() : load(shape, 0));
  }
  if (random_.percent(55)) return {.type = type, .constant = scope_.randomLane(type)};
  return fit(type, uniformLeaf());
}

Expression ExpressionGenerator::uniformLeaf() {
  const int dimension = random_.below(scope_.launch().dimensions);
  if (random_.percent(25)) {
    if (!scope_.has(Feature::Groups)) return query(Query::GlobalSize, dimension);
    return query(random_.among({Query::GlobalSize, Query::GlobalOffset, Query::LocalSize,
                                Query::GroupId, Query::GroupId, Query::GroupCount}),
                 dimension);
  }

  const std::optional<Expression> variable = scope_.readable(Shape::Uniform);
  if (variable && random_.percent(85)) return *variable;
  const Type type = scope_.anyType().component();
  return scope_.argument(type, scope_.randomLane(type));
}

Expression ExpressionGenerator::bound(int highest) {
  const int chosen = random_.percent(25) ? highest : random_.between(0, highest);
  switch (random_.below(5)) {
    case 0:
    case 1: return constant(kInt, chosen);
    case 2: return apply(convert(kUInt, uniformLeaf()), "%", highest + 1);
    default: return scope_.argument(scope_.indexType(), chosen);
  }
}

Expression ExpressionGenerator::affineBase() {
  const int dimension = random_.percent(65) ? 0 : random_.below(scope_.launch().dimensions);
  if (scope_.launch().subGroupSize != 0 && random_.percent(15)) {
    return query(random_.among({Query::SubGroupLocalId, Query::SubGroupId, Query::SubGroupSize}));
  }
  if (random_.percent(60)) return *scope_.readable(Shape::Affine);

  const bool local = scope_.has(Feature::Groups) && random_.percent(45);
  return convert(scope_.indexType(), query(local ? Query::LocalId : Query::GlobalId, dimension));
}

Expression ExpressionGenerator::affineStep(const Expression& from) {
  switch (random_.below(14)) {
    case 0:
    case 1: return apply(from, random_.among({"+", "-"}), random_.between(1, 9));
    case 2: return apply(from, "*", random_.among({2, 2, 3, 4, 5, 8, -1}));
    case 3: return apply(from, "<<", random_.between(1, 3));
    case 4: return apply(from, random_.among({"+", "-", "*"}), bound(5));
    case 5: return apply(convert(from.type, bound(scope_.launch().itemCount())), "-", from);
    case 6: return apply(from, "+", apply(convert(from.type, uniformLeaf()), "*", bound(9)));
    case 7: return apply(from, "+", affineBase());
    case 8:
      return apply(from, random_.among({"&", "^", "|"}), random_.among({1, 3, 4, 15, 31, 255}));
    case 9: return apply(from, random_.among({"/", "%", ">>"}), random_.between(1, 5));
    case 10:
      return apply(from, random_.among({"min", "max", "%"}), bound(scope_.launch().itemCount()));
    case 11: return convert(scope_.integerType(), from);
    default: break;
  }

  // Moves the point at which a type wraps into the launch, and sometimes moves the result back.
  const Type narrow{static_cast<Scalar>(random_.below(scope_.has(Feature::NarrowTypes) ? 6 : 8))};
  const Integer distance = narrow.highest() - random_.below(40);
  const Expression shift = random_.percent(50) ? constant(narrow, distance)
                                               : scope_.argument(narrow, narrow.wrap(distance));
  const Expression wrapped = convert(scope_.indexType(), apply(convert(narrow, from), "+", shift));
  return random_.percent(60) ? apply(wrapped, "-", narrow.lowest()) : wrapped;
}

Expression ExpressionGenerator::affine() {
  Expression result = affineBase();
  for (int steps = random_.among({0, 1, 1, 1, 2, 2, 3}); steps > 0; --steps) {
    result = affineStep(result);
  }
  return result;
}

Expression ExpressionGenerator::condition(Shape shape, int depth) {
  if (depth > 0 && random_.percent(25)) {
    const Shape other = random_.percent(30) ? Shape::Uniform : shape;
    return {.kind = random_.percent(60) ? Kind::And : Kind::Or,
            .type = kInt,
            .operands = {condition(shape, depth - 1), condition(other, depth - 1)}};
  }

  Expression test = comparison(shape, depth);
  while (isKnownToCompiler(test)) {
    test = comparison(shape, depth);
  }
  return test;
}

Expression ExpressionGenerator::comparison(Shape shape, int depth) {
  const char* relation = random_.among({"<", "<", "<", "<=", ">", ">=", ">=", "==", "!="});
  if (shape == Shape::Affine || (shape == Shape::Varying && random_.percent(35))) {
    const Launch& launch = scope_.launch();
    const int range = random_.percent(50) ? launch.itemCount() : static_cast<int>(launch.local[0]);
    const Expression id = random_.percent(50) ? affineBase() : affine();
    return random_.percent(80) ? apply(id, relation, bound(std::max(range, 8)))
                               : apply(convert(id.type, bound(range)), relation, id);
  }
  if (random_.percent(45)) {
    const Expression bits = value(scope_.integerType(), shape, depth);
    return apply(apply(bits, "&", random_.among({1, 2, 3, 7})), random_.among({"==", "!=", "!="}),
                 0);
  }

  const Type type = scope_.anyType().component();
  return apply(value(type, shape, depth), relation, value(type, shape, 0));
}

Expression ExpressionGenerator::partOf(int array, Expression index) {
  const int fields = static_cast<int>(scope_.memory(array).fields.size());
  Expression element = scope_.element(array, std::move(index), random_.below(fields));

  const bool holdsScalars = fields == 1 && !element.type.isVector();
  if (holdsScalars && scope_.has(Feature::Vectors) && random_.percent(25)) {
    const int width = random_.between(2, 4);
    element.type.width = width;
    if (random_.percent(60)) element.operands[0] = apply(element.operands[0], "*", width);
  }
  return element;
}

Expression ExpressionGenerator::ownIndex(int array) {
  const Storage storage = scope_.storageOf(array);
  if (scope_.memory(array).isPointer) return constant(kInt, random_.percent(75) ? 0 : 1);
  if (storage == Storage::Private || storage == Storage::Counters) {
    const int last = scope_.memory(array).count - 1;
    return random_.percent(45) ? bound(last) : value(scope_.integerType(), Shape::Varying, 0);
  }

  const bool local = storage == Storage::Local;
  const int items = local ? scope_.launch().groupSize() : scope_.launch().itemCount();
  const auto [perItem, adjacent, reversed] = scope_.ownershipOf(array);
  Expression number = local ? scope_.localNumber() : scope_.globalNumber();
  if (reversed) number = apply(constant(number.type, items - 1), "-", number);
  if (perItem == 1) return number;

  const Expression slot =
      random_.percent(75) ? bound(perItem - 1) : apply(leaf(kUInt, Shape::Varying), "%", perItem);
  return adjacent ? apply(apply(number, "*", perItem), "+", slot)
                  : apply(number, "+", apply(slot, "*", items));
}

Expression ExpressionGenerator::load(Shape shape, int depth) {
  if (shape == Shape::Varying && random_.percent(40)) {
    const int array = scope_.array(scope_.writableStorage());
    return partOf(array, random_.percent(85) ? ownIndex(array) : affine());
  }

  const int array = scope_.array(Storage::Input);
  if (scope_.memory(array).isPointer) return partOf(array, bound(2));
  if (shape == Shape::Uniform || random_.percent(12)) {
    // An index that is far out of bounds earns a guard, under which no lane may be left.
    return partOf(array, random_.percent(70) ? bound(scope_.memory(array).count - 1)
                                             : leaf(scope_.indexType(), Shape::Uniform));
  }
  const bool gathers = depth > 0 && random_.percent(30);
  return partOf(array, gathers ? value(scope_.integerType(), shape, depth - 1) : affine());
}

}  // namespace heddle::differential
