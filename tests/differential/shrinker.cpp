#include "shrinker.h"

#include <algorithm>

namespace heddle::differential {
namespace {

bool isPlace(const Statement& statement, std::size_t operand) {
  if (statement.kind == Statement::Kind::For) return operand == 1;
  if (statement.kind == Statement::Kind::CopyStruct) return true;
  return statement.kind < Statement::Kind::If && operand != 1;
}

// Simplest first.
std::vector<Expression> simplerThan(const Expression& expression) {
  if (expression.kind == Expression::Kind::Constant) return {};

  const Type type = expression.type;
  std::vector<Expression> candidates{constant(type, 1), constant(type, 0)};
  for (const Expression& operand : expression.operands) {
    const bool isConversion = expression.kind == Expression::Kind::Convert ||
                              expression.kind == Expression::Kind::ConvertSaturated;
    for (const Expression& part : isConversion ? operand.operands : std::vector{operand}) {
      if (part.type.width == type.width) candidates.push_back(convert(type, part));
    }
  }
  return candidates;
}

// Edits the program in place, and undoes each edit after which the failure is gone.
class Shrinker {
 public:
  Shrinker(Program& program, const FailureTest& stillFails)
      : program_(program), stillFails_(stillFails) {}

  void run() {
    do {
      progressed_ = false;
      shrinkBlock(program_.body);
      shrinkLaunch();
      shrinkExpressions(program_.body);
    } while (progressed_);
  }

 private:
  template <typename Part>
  bool tryReplacing(Part& part, Part replacement) {
    std::swap(part, replacement);
    if (isValidAndFails()) return progressed_ = true;
    std::swap(part, replacement);
    return false;
  }

  bool isValidAndFails() const {
    try {
      return stillFails_(program_, runReference(program_));
    } catch (const Fault&) {
      return false;
    }
  }

  bool trySplicing(Block& block, std::size_t first, std::size_t count, const Block& instead) {
    Block changed = block;
    const auto start = changed.begin() + first;
    changed.insert(changed.erase(start, start + count), instead.begin(), instead.end());
    return tryReplacing(block, std::move(changed));
  }

  void shrinkBlock(Block& block) {
    for (std::size_t count = std::bit_floor(block.size()); count > 0; count /= 2) {
      for (std::size_t end = block.size(); end >= count; end -= count) {
        trySplicing(block, end - count, count, {});
      }
    }

    for (std::size_t position = 0; position < block.size();) {
      const bool unwrapped =
          std::ranges::any_of(std::vector(block[position].blocks), [&](const Block& inner) {
            return !inner.empty() && trySplicing(block, position, 1, inner);
          });
      if (unwrapped) continue;

      for (Block& inner : block[position].blocks) {
        shrinkBlock(inner);
      }
      ++position;
    }
  }

  void shrinkExpressions(Block& block) {
    for (Statement& statement : block) {
      for (std::size_t operand = 0; operand < statement.operands.size(); ++operand) {
        shrinkExpression(statement.operands[operand], isPlace(statement, operand));
      }
      for (Block& inner : statement.blocks) {
        shrinkExpressions(inner);
      }
    }
  }

  // A place keeps its form, but its index is a value like any other.
  void shrinkExpression(Expression& expression, bool isPlace) {
    const auto replaces = [&](const Expression& simpler) {
      return tryReplacing(expression, simpler);
    };
    while (!isPlace && std::ranges::any_of(simplerThan(expression), replaces)) {
    }

    if (isPlace && expression.kind != Expression::Kind::Element) return;
    for (Expression& operand : expression.operands) {
      shrinkExpression(operand, false);
    }
  }

  void shrinkLaunch() {
    Launch& launch = program_.launch;
    for (int dimension = 0; dimension < launch.dimensions; ++dimension) {
      if (launch.offset[dimension] != 0) tryReplacing<std::uint64_t>(launch.offset[dimension], 0);
      if (launch.global[dimension] > launch.local[dimension]) {
        tryReplacing(launch.global[dimension], launch.local[dimension]);
      }

      if (launch.local[dimension] == 1 || launch.global[dimension] != launch.local[dimension])
        continue;
      Launch halved = launch;
      halved.global[dimension] = halved.local[dimension] = launch.local[dimension] / 2;
      tryReplacing(launch, halved);
    }

    if (launch.subGroupSize != 0 && !mentionsSubGroups()) tryReplacing(launch.subGroupSize, 0);
  }

  bool mentionsSubGroups() const {
    bool found = false;
    forEachStatement(program_.body, [&](const Statement& statement) {
      found = found || statement.kind == Statement::Kind::SubGroup;
      for (const Expression& operand : statement.operands) {
        forEachExpression(operand, [&](const Expression& expression) {
          found = found || expression.query >= Query::SubGroupLocalId;
        });
      }
    });
    return found;
  }

  Program& program_;
  const FailureTest& stillFails_;
  bool progressed_ = false;
};

}  // namespace

Program shrink(Program program, const FailureTest& stillFails) {
  Shrinker(program, stillFails).run();
  return program;
}

}  // namespace heddle::differential
