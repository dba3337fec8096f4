#include "program.h"

#include <set>

namespace heddle::differential {

using Kind = Expression::Kind;

int Memory::firstLaneOf(std::size_t field) const {
  int lane = 0;
  for (std::size_t earlier = 0; earlier < field; ++earlier) {
    lane += fields[earlier].width;
  }
  return lane;
}

Usage::Usage(const Program& program) {
  std::set<int> usedVariables;
  std::set<int> usedMemories;
  const auto useMemory = [&](int id) {
    for (; id >= 0; id = program.memories[id].aliasOf) {
      usedMemories.insert(id);
    }
  };

  forEachStatement(program.body, [&](const Statement& statement) {
    if (statement.setsPointer()) useMemory(statement.id);
    if (statement.kind == Statement::Kind::WorkGroup) needsOpenCl3 = true;
    for (const Expression& operand : statement.operands) {
      forEachExpression(operand, [&](const Expression& expression) {
        if (expression.kind == Kind::Variable) usedVariables.insert(expression.id);
        if (expression.kind == Kind::Element) useMemory(expression.id);
      });
    }
  });
  variables.assign(usedVariables.begin(), usedVariables.end());
  memories.assign(usedMemories.begin(), usedMemories.end());

  const Launch& launch = program.launch;
  if (launch.subGroupSize != 0) needsOpenCl3 = true;
  for (int dimension = 0; dimension < launch.dimensions; ++dimension) {
    if (launch.global[dimension] % launch.local[dimension] != 0) needsOpenCl3 = true;
  }
}

void forEachStatement(const Block& block, const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    for (const Block& inner : statement.blocks) {
      forEachStatement(inner, visit);
    }
  }
}

void forEachExpression(const Expression& root,
                       const std::function<void(const Expression&)>& visit) {
  visit(root);
  for (const Expression& operand : root.operands) {
    forEachExpression(operand, visit);
  }
}

Expression constant(Type type, Integer value) {
  return {.type = type, .constant = type.isReal() ? type.round(value) : type.wrap(value)};
}

Expression query(Query query, int dimension) {
  const Type type = query >= Query::SubGroupLocalId ? kUInt : kULong;
  return {.kind = Kind::WorkItem, .type = type, .id = dimension, .query = query};
}

Expression convert(Type type, Expression operand) {
  if (operand.type == type) return operand;
  if (operand.kind == Kind::Constant) {
    return {.type = type, .constant = convertLane(operand.type, type, operand.constant, false)};
  }

  const bool mustSaturate = operand.type.isReal() && !type.isReal();
  return {.kind = mustSaturate ? Kind::ConvertSaturated : Kind::Convert,
          .type = type,
          .operands = {std::move(operand)}};
}

Expression apply(std::string_view spelling, std::vector<Expression> operands) {
  const Operation& operation = operationSpelled(spelling);
  const Type type = operation.resultType(operands[0].type);
  return {.kind = Kind::Operation,
          .type = type,
          .operands = std::move(operands),
          .operation = &operation};
}

Expression apply(Expression left, std::string_view spelling, Expression right) {
  const Type type = left.type;
  return apply(spelling, {std::move(left), convert(type, std::move(right))});
}

Expression apply(Expression left, std::string_view spelling, Integer right) {
  const Type type = left.type;
  return apply(spelling, {std::move(left), constant(type, right)});
}

Expression both(Expression left, Expression right) {
  return {.kind = Kind::And, .type = kInt, .operands = {std::move(left), std::move(right)}};
}

Expression conditional(Expression condition, Expression ifTrue, Expression ifFalse) {
  const Type type = ifTrue.type;
  return {.kind = Kind::Conditional,
          .type = type,
          .operands = {std::move(condition), std::move(ifTrue), std::move(ifFalse)}};
}

Expression swizzle(Expression vector, std::vector<int> components) {
  const Type type = vector.type.withWidth(static_cast<int>(components.size()));
  return {.kind = Kind::Swizzle,
          .type = type,
          .operands = {std::move(vector)},
          .components = std::move(components)};
}

Statement assign(Expression target, Expression value) {
  const Type type = target.type;
  return {.kind = Statement::Kind::Assign,
          .operands = {std::move(target), convert(type, std::move(value))}};
}

Statement when(Expression condition, Block then, Block otherwise) {
  return {.kind = Statement::Kind::If,
          .operands = {std::move(condition)},
          .blocks = {std::move(then), std::move(otherwise)}};
}

}  // namespace heddle::differential
