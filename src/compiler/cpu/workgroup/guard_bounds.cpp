#include "compiler/cpu/workgroup/guard_bounds.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "protocol/kernel_abi.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr unsigned kMaxDepth = 5;

bool hasNoEffect(const BasicBlock& block) {
  return none_of(block, [](const Instruction& instruction) {
    return instruction.mayHaveSideEffects() && !instruction.isLifetimeStartOrEnd();
  });
}

bool onlyReturns(const BasicBlock& block) {
  return isa<ReturnInst>(block.getTerminator()) && hasNoEffect(block);
}

bool isKnownAtLaunch(const Value* value, unsigned depth = 0) {
  if (const auto* parameter = dyn_cast<Argument>(value)) {
    const unsigned index = parameter->getArgNo();
    return index >= kFirstArgument || (index >= kGlobalSize && index < kGroupCount);
  }
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return isa<ConstantInt>(value);
  return depth < kMaxDepth && isa<BinaryOperator, CastInst, FreezeInst>(instruction) &&
         isSafeToSpeculativelyExecute(instruction) &&
         all_of(
             instruction->operand_values(),
             [&](const Value* operand) { return isKnownAtLaunch(operand, depth + 1); });
}

std::optional<unsigned> dimensionOf(Value* value) {
  match(value, m_ZExtOrSExt(m_Value(value)));
  const auto* parameter = dyn_cast<Argument>(value);
  if (parameter == nullptr || parameter->getArgNo() >= kPosition + 3) return std::nullopt;
  return parameter->getArgNo() - kPosition;
}

void addBounds(Value* condition, bool holds, std::vector<GuardBound>& bounds, unsigned depth = 0) {
  Value* left = nullptr;
  Value* right = nullptr;
  const bool isConjunction = holds ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                                   : match(condition, m_LogicalOr(m_Value(left), m_Value(right)));
  if (isConjunction && depth < kMaxDepth) {
    addBounds(left, holds, bounds, depth + 1);
    addBounds(right, holds, bounds, depth + 1);
  }

  auto* test = dyn_cast<ICmpInst>(condition);
  if (test == nullptr || test->isEquality()) return;
  const CmpInst::Predicate predicate = holds ? test->getPredicate() : test->getInversePredicate();
  for (const unsigned side : {0, 1}) {
    const std::optional<unsigned> dimension = dimensionOf(test->getOperand(side));
    Value* limit = test->getOperand(1 - side);
    if (dimension && isKnownAtLaunch(limit))
      bounds.push_back(
          {*dimension, side == 0 ? predicate : CmpInst::getSwappedPredicate(predicate), limit});
  }
}

// The original may be computed only where an earlier test has kept it from overflowing.
Value* recompute(IRBuilder<>& builder, Value* value, ArrayRef<Value*> arguments) {
  if (const auto* parameter = dyn_cast<Argument>(value)) return arguments[parameter->getArgNo()];
  const auto* original = dyn_cast<Instruction>(value);
  if (original == nullptr) return value;

  Instruction* copy = original->clone();
  copy->dropPoisonGeneratingAnnotations();
  copy->setDebugLoc({});
  for (Use& operand : copy->operands()) {
    operand.set(recompute(builder, operand, arguments));
  }
  return builder.Insert(copy);
}

}  // namespace

Value* GuardBound::write(IRBuilder<>& builder, ArrayRef<Value*> arguments) const {
  Value* bound = builder.CreateFreeze(recompute(builder, limit, arguments));
  Type* type = bound->getType();
  const bool isSigned = CmpInst::isSigned(predicate);
  bound = builder.CreateBinaryIntrinsic(isSigned ? Intrinsic::smin : Intrinsic::umin, bound,
                                        ConstantInt::get(type, protocol::kNarrowLimit));
  if (isUpper() == ICmpInst::isNonStrictPredicate(predicate))
    bound = builder.CreateAdd(bound, ConstantInt::get(type, 1));
  bound = builder.CreateBinaryIntrinsic(Intrinsic::smax, bound, ConstantInt::get(type, 0));
  return builder.CreateTrunc(bound, builder.getInt32Ty());
}

std::vector<GuardBound> findGuardBounds(const WorkItem& item) {
  std::vector<GuardBound> bounds;
  if (item.positions != Positions::Global) return bounds;

  // Each block on the way has one predecessor, so the walk cannot go round a loop.
  for (BasicBlock* block = &item.function->front(); hasNoEffect(*block);) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr) break;
    block = branch->getSuccessor(0);
    if (branch->isConditional()) {
      const bool holds = onlyReturns(*branch->getSuccessor(1));
      if (!holds && !onlyReturns(*block)) break;
      addBounds(branch->getCondition(), holds, bounds);
      block = branch->getSuccessor(holds ? 0 : 1);
    }
    if (block->getSinglePredecessor() == nullptr) break;
  }
  return bounds;
}

}  // namespace heddle::compiler
