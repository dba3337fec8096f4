#include "repair.h"

#include <algorithm>

#include "reference.h"

namespace heddle::differential {
namespace {

constexpr int kMostRepairs = 300;

void dropStatement(Block& block, const Statement* doomed) {
  for (auto statement = block.begin(); statement != block.end(); ++statement) {
    if (&*statement == doomed) {
      block.erase(statement);
      return;
    }
    for (Block& inner : statement->blocks) {
      dropStatement(inner, doomed);
    }
  }
}

void computeUnsigned(Expression& operation) {
  const Type wrapping = operation.type.promoted().asUnsigned();
  operation = convert(operation.type, apply(convert(wrapping, operation.operands[0]),
                                            operation.operation->spelling, operation.operands[1]));
}

void avoidZeroDivisor(Expression& division, Random& random) {
  Expression& divisor = division.operands[1];
  if (division.type.isVector() || random.percent(40)) {
    divisor = apply(divisor, "|", 1);
  } else {
    division = conditional(apply(divisor, "!=", 0), division, constant(division.type, 1));
  }
}

Expression isBelow(const Expression& index, int limit) {
  const Expression wide = convert(index.type.promoted(), index);
  const Expression below = apply(wide, "<", limit);
  return wide.type.isSigned() ? both(apply(wide, ">=", 0), below) : below;
}

Expression forcedBelow(const Expression& index, int limit, Random& random) {
  const Expression wide = convert(index.type.promoted(), index);
  switch (random.below(3)) {
    case 0: return apply(wide, "&", std::bit_floor(static_cast<unsigned>(limit)) - 1);
    case 1: return apply(convert(wide.type.asUnsigned(), wide), "%", limit);
    default: return apply(apply(wide, "max", 0), "min", limit - 1);
  }
}

bool loadsNothing(const Expression& root) {
  bool loads = false;
  forEachExpression(root, [&](const Expression& expression) {
    loads = loads || expression.kind == Expression::Kind::Element;
  });
  return !loads;
}

// Whether the statement needs this very element, rather than any value of its type.
bool isPlaceOf(const Statement& statement, const Expression& element) {
  if (statement.kind >= Statement::Kind::If) return false;
  return &element == statement.operands.data() || element.field == Expression::kWholeStruct;
}

class Repair {
 public:
  // The fault points into `program`, which is ours to change.
  Repair(Program& program, const Fault& fault, Random& random)
      : program_(program),
        statement_(const_cast<Statement*>(fault.statement)),
        expression_(const_cast<Expression*>(fault.expression)),
        random_(random) {}

  void mend(Fault::Kind kind) {
    switch (kind) {
      case Fault::Kind::Overflow: return computeUnsigned(*expression_);
      case Fault::Kind::ZeroDivisor: return avoidZeroDivisor(*expression_, random_);
      case Fault::Kind::OutOfBounds: return keepInBounds();
      case Fault::Kind::Uninitialized:
      case Fault::Kind::Race: return dropAccess();
      default: return dropStatement(program_.body, statement_);
    }
  }

 private:
  void dropAccess() {
    if (isPlaceOf(*statement_, *expression_)) {
      dropStatement(program_.body, statement_);
    } else {
      *expression_ = constant(expression_->type, random_.below(100));
    }
  }

  void keepInBounds() {
    Expression& element = *expression_;
    Expression& index = element.operands[0];
    const Memory& memory = program_.memories[element.id];
    const int span = memory.holdsStructs() ? 1 : element.type.width / memory.fields[0].width;
    const int limit = memory.count - span + 1;
    if (memory.isPointer || memory.isImage() || limit < 1) return dropAccess();

    if (random_.percent(40) || !loadsNothing(index)) {
      index = forcedBelow(index, limit, random_);
    } else if (isPlaceOf(*statement_, element)) {
      *statement_ = when(isBelow(index, limit), {*statement_});
    } else {
      element = conditional(isBelow(index, limit), element, constant(element.type, 7));
    }
  }

  Program& program_;
  Statement* statement_;
  Expression* expression_;
  Random& random_;
};

}  // namespace

bool repair(Program& program, Random& random) {
  for (int repairs = 0; repairs < kMostRepairs; ++repairs) {
    try {
      runReference(program);
      return true;
    } catch (const Fault& fault) {
      if (fault.statement == nullptr) return false;
      Repair(program, fault, random).mend(fault.kind);
    }
  }
  return false;
}

}  // namespace heddle::differential
