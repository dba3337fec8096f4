#include "functions.h"

#include <algorithm>
#include <set>

namespace heddle::differential {
namespace {

using Kind = Statement::Kind;

void markSome(Block& block, Random& random) {
  for (Statement& statement : block) {
    statement.isFunction = random.percent(statement.blocks.empty() ? 15 : 40);
    for (Block& inner : statement.blocks) {
      markSome(inner, random);
    }
  }
}

// Whether control can only leave it at its end, and it leaves all pointers as they were.
bool isSelfContained(const Statement& statement, bool mayBreak = false, bool mayContinue = false) {
  switch (statement.kind) {
    case Kind::Goto:
    case Kind::Label:
    case Kind::Return: return false;
    case Kind::Break: return mayBreak;
    case Kind::Continue: return mayContinue;
    default: break;
  }

  const bool isLoop = statement.kind == Kind::For || statement.kind == Kind::DoWhile;
  const auto holdsWithin = [&](const Statement& inner) {
    return isSelfContained(inner, mayBreak || isLoop || statement.kind == Kind::Switch,
                           mayContinue || isLoop);
  };
  return !statement.setsPointer() && std::ranges::all_of(statement.blocks, [&](const Block& block) {
    return std::ranges::all_of(block, holdsWithin);
  });
}

// The variable or element that it assigns to, apart from what an atomic updates.
const Expression* targetOf(const Statement& statement) {
  const std::vector<Expression>& operands = statement.operands;
  const bool isAtomic = statement.kind == Kind::Atomic || statement.kind == Kind::DrawTicket;
  const Expression* target = nullptr;
  if (statement.kind < Kind::If) target = &operands[isAtomic && operands.size() > 2 ? 2 : 0];
  if (statement.kind == Kind::For) target = &operands[1];
  return target && target->kind == Expression::Kind::Swizzle ? target->operands.data() : target;
}

}  // namespace

void chooseFunctions(Program& program, Random& random) {
  if (random.percent(35)) markSome(program.body, random);
}

std::optional<Interface> interfaceOf(const Program& program, const Statement& statement) {
  if (!statement.isFunction || !isSelfContained(statement)) return std::nullopt;

  std::set<int> memories;
  std::set<int> variables;
  std::set<int> results;
  bool writesPrivateMemory = false;
  forEachStatement({statement}, [&](const Statement& inner) {
    for (const Expression& operand : inner.operands) {
      forEachExpression(operand, [&](const Expression& expression) {
        if (expression.kind == Expression::Kind::Variable) variables.insert(expression.id);
        if (expression.kind == Expression::Kind::Element) memories.insert(expression.id);
      });
    }

    const Expression* target = targetOf(inner);
    if (target == nullptr) return;
    if (target->kind == Expression::Kind::Variable) {
      results.insert(target->id);
    } else {
      writesPrivateMemory |= program.memories[target->id].space == Space::Private;
    }
  });

  // The function would get a copy of such a struct.
  const auto isByValue = [&](int id) { return program.memories[id].isByValue(); };
  if (writesPrivateMemory && std::ranges::any_of(memories, isByValue)) return std::nullopt;

  std::erase_if(memories, [&](int id) { return program.memories[id].isInProgramScope(); });
  return Interface{{memories.begin(), memories.end()},
                   {variables.begin(), variables.end()},
                   {results.begin(), results.end()}};
}

}  // namespace heddle::differential
