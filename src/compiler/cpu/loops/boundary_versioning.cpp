#include "compiler/cpu/loops/boundary_versioning.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/cpu/analysis/boundary_tests.h"
#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool hasLastingEffect(const Instruction& instruction) {
  if (!instruction.mayWriteToMemory() || isAssumeLikeIntrinsic(&instruction)) return false;
  if (primitiveOf(instruction) >= Primitive::First) return false;

  const Value* written = getLoadStorePointerOperand(&instruction);
  if (const auto* copy = dyn_cast<MemIntrinsic>(&instruction)) written = copy->getDest();
  return written == nullptr || !isa<AllocaInst>(getUnderlyingObject(written));
}

// Returns, in order, the instructions that no path reaches after a lasting side effect.
SmallVector<Instruction*> beforeAnyEffect(const ControlFlow& flow) {
  SmallSetVector<const BasicBlock*, 16> after;
  for (const BasicBlock* block : flow.order()) {
    if (any_of(*block, hasLastingEffect)) after.insert_range(successors(block));
  }
  for (std::size_t next = 0; next < after.size(); ++next) {
    after.insert_range(successors(after[next]));
  }

  SmallVector<Instruction*> instructions;
  for (BasicBlock* block : flow.order()) {
    if (after.contains(block)) continue;
    for (Instruction& instruction : *block) {
      if (hasLastingEffect(instruction)) break;
      instructions.push_back(&instruction);
    }
  }
  return instructions;
}

class BoundaryVersioner {
 public:
  BoundaryVersioner(Function& item, const ControlFlow& flow, const ShapeAnalysis& shapes)
      : module_(*item.getParent()), builder_(item.getContext()), flow_(flow), shapes_(shapes) {}

  // Returns whether later instructions may now have better shapes.
  bool visit(Instruction& instruction) {
    // Under a divergent branch, the other side may already have run and stored.
    if (mayHaveDiverged_ && !shapes_.isConvergent(instruction.getParent())) return false;

    const bool changed = rewrite(instruction);
    const auto* branch = dyn_cast<BranchInst>(&instruction);
    if (branch && branch->isConditional() && !changed)
      mayHaveDiverged_ |= !shapes_.of(branch->getCondition()).isUniform();
    return changed;
  }

  void eraseReplaced() {
    for (Instruction* instruction : replaced_) {
      instruction->eraseFromParent();
    }
  }

 private:
  bool rewrite(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    const bool inLoop = flow_.loops().getLoopFor(instruction.getParent()) != nullptr;
    Value* simpler = nullptr;
    if (auto* clamp = dyn_cast<MinMaxIntrinsic>(&instruction)) {
      simpler = unclamped(*clamp);
    } else if (auto* difference = dyn_cast<SaturatingInst>(&instruction)) {
      simpler = unsaturated(*difference);
    } else if (inLoop) {
      // In a loop, a test such as `j < i` is no boundary. Every packet would fail it, and only
      // after much work.
      return false;
    } else if (auto* branch = dyn_cast<BranchInst>(&instruction)) {
      if (!branch->isConditional() || !divergesAtBoundary(branch->getCondition())) return false;
      branch->setCondition(call("agree", branch->getCondition(), builder_.getInt1Ty()));
      return true;
    } else if (auto* select = dyn_cast<SelectInst>(&instruction)) {
      simpler = inner(*select);
    } else if (instruction.isIntDivRem()) {
      simpler = withinRow(instruction);
    }

    if (simpler == nullptr) return false;
    instruction.replaceAllUsesWith(simpler);
    replaced_.push_back(&instruction);
    return true;
  }

  bool hasStride(const Value* value) const {
    return shapes_.of(value).isAffine() && !shapes_.of(value).hasFlatOffsets(shapes_.layout());
  }

  // Returns whether `index` varies from lane to lane, or at least from vector to vector, while
  // `limit` does not.
  bool moves(const Value* index, const Value* limit) const {
    if (hasStride(index)) return shapes_.isFlat(limit);
    return !shapes_.of(index).offsets.empty() && shapes_.of(index).isAffine() &&
           shapes_.of(limit).isUniform();
  }

  bool divergesAtBoundary(const Value* condition) const {
    return !shapes_.of(condition).isUniform() && isBoundaryTest(condition, shapes_);
  }

  Value* call(StringRef name, Value* operand, Type* result) {
    const unsigned bits = operand->getType()->getIntegerBitWidth();
    const FunctionCallee callee = module_.getOrInsertFunction(
        ("__heddle_" + name + "." + Twine(bits)).str(), result, operand->getType());
    CallInst* instruction = builder_.CreateCall(callee, operand);
    // The vectorizer alone reads these calls.
    instruction->setDoesNotAccessMemory();
    return instruction;
  }

  void expect(Value* condition) {
    call("expect", builder_.CreateFreeze(condition), builder_.getVoidTy());
  }

  Value* unclamped(MinMaxIntrinsic& clamp) {
    Value* index = clamp.getLHS();
    Value* limit = clamp.getRHS();
    if (hasStride(limit)) std::swap(index, limit);
    if (!moves(index, limit)) return nullptr;

    expect(builder_.CreateICmp(CmpInst::getNonStrictPredicate(clamp.getPredicate()), index, limit));
    return index;
  }

  Value* unsaturated(SaturatingInst& difference) {
    Value* index = difference.getLHS();
    Value* limit = difference.getRHS();
    if (difference.getIntrinsicID() != Intrinsic::usub_sat || !moves(index, limit)) return nullptr;

    expect(builder_.CreateICmpUGE(index, limit));
    return builder_.CreateSub(index, limit);
  }

  Value* inner(SelectInst& select) {
    Value* condition = select.getCondition();
    Value* ifTrue = select.getTrueValue();
    Value* ifFalse = select.getFalseValue();
    if (select.getType()->isIntegerTy(1) || shapes_.isFlat(condition) ||
        !isBoundaryTest(condition, shapes_))
      return nullptr;
    if (!shapes_.of(ifTrue).isAffine() || !shapes_.of(ifFalse).isAffine()) return nullptr;

    if (hasStride(ifTrue) == hasStride(ifFalse)) {
      return builder_.CreateSelect(
          call("agree", builder_.CreateFreeze(condition), builder_.getInt1Ty()), ifTrue, ifFalse);
    }
    expect(hasStride(ifTrue) ? condition : builder_.CreateNot(condition));
    return hasStride(ifTrue) ? ifTrue : ifFalse;
  }

  Value* withinRow(Instruction& division) {
    Value* index = division.getOperand(0);
    Value* width = division.getOperand(1);
    const auto* constant = dyn_cast<ConstantInt>(width);
    if (!hasStride(index) || !shapes_.of(width).isUniform()) return nullptr;
    if (constant && constant->getValue().ult(4 * shapes_.layout().slots())) return nullptr;

    // If neither operand is negative, signed and unsigned division agree and nothing wraps.
    Value* row = builder_.CreateUDiv(call("first", index, index->getType()), width);
    Value* column = builder_.CreateSub(index, builder_.CreateMul(row, width));
    expect(builder_.CreateAnd({builder_.CreateICmpULT(column, width),
                               builder_.CreateIsNotNeg(builder_.CreateOr(index, width)),
                               builder_.CreateIsNotNeg(call("first", index, index->getType()))}));
    const unsigned opcode = division.getOpcode();
    return opcode == Instruction::UDiv || opcode == Instruction::SDiv ? row : column;
  }

  Module& module_;
  IRBuilder<> builder_;
  const ControlFlow& flow_;
  const ShapeAnalysis& shapes_;
  SmallVector<Instruction*> replaced_;
  // This is set once a branch has been seen that stays divergent.
  bool mayHaveDiverged_ = false;
};

}  // namespace

unsigned versionForInterior(Function& item, const WorkItem& facts, const PacketLayout& layout,
                            Optimizer& optimizer) {
  normalizeControlFlow(item, optimizer);
  const ControlFlow flow(item);

  // Four rounds are enough to split an id into three coordinates and then to test those.
  constexpr unsigned kRounds = 4;
  unsigned count = 0;
  bool changed = true;
  for (unsigned round = 0; round < kRounds && changed; ++round) {
    const ShapeAnalysis shapes(item, flow, layout.simd, parameterShapes(facts, layout));
    BoundaryVersioner versioner(item, flow, shapes);
    const unsigned before = count;
    for (Instruction* instruction : beforeAnyEffect(flow)) {
      if (versioner.visit(*instruction)) ++count;
    }
    versioner.eraseReplaced();
    changed = count != before;
  }
  return count;
}

}  // namespace heddle::compiler
