#include "compiler/lowering/arithmetic.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

void guardDivision(Instruction& division) {
  const APInt* constant = nullptr;
  if (PatternMatch::match(division.getOperand(1), PatternMatch::m_APInt(constant)) &&
      !constant->isZero() && !constant->isAllOnes()) {
    return;
  }

  IRBuilder<> builder(&division);
  Type* type = division.getType();
  Value* divisor = builder.CreateFreeze(division.getOperand(1));
  Value* one = ConstantInt::get(type, 1);
  if (division.getOpcode() == Instruction::UDiv || division.getOpcode() == Instruction::URem) {
    division.setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umax, divisor, one));
    return;
  }

  // A division by -1 negates the dividend instead. Testing the dividend for overflow would make a
  // uniform divisor varying.
  Value* isMinusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
  Value* traps = builder.CreateOr(builder.CreateIsNull(divisor), isMinusOne);
  division.setOperand(1, builder.CreateSelect(traps, one, divisor));
  if (division.getOpcode() == Instruction::SDiv) {
    Value* dividend = division.getOperand(0);
    division.setOperand(0, builder.CreateSelect(isMinusOne, builder.CreateNeg(dividend), dividend));
  }
}

Value* contract(IntrinsicInst& call, bool hasFma) {
  IRBuilder<> builder(&call);
  builder.setFastMathFlags(call.getFastMathFlags());
  Value* a = call.getArgOperand(0);
  Value* b = call.getArgOperand(1);
  Value* c = call.getArgOperand(2);
  if (hasFma && !call.getType()->getScalarType()->isHalfTy()) {
    // This marks an fma that may be unfused. Unlike metadata, a flag is lost when the fma is merged
    // with one that the program asked for.
    builder.getFastMathFlags().setAllowContract();
    return builder.CreateFMA(a, b, c);
  }
  return builder.CreateFAdd(builder.CreateFMul(a, b), c);
}

void replace(Instruction& instruction, Value* value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

// Whether `value` is computed in the loop from a load, through this many addresses in turn.
bool comesFromLoads(const Value* value, const Loop& loop, unsigned loads, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 8;
  if (loads == 0) return true;
  if (loop.isLoopInvariant(value) || isa<PHINode>(value) || depth == kMaxDepth) return false;
  const auto& instruction = cast<Instruction>(*value);
  if (isa<LoadInst>(instruction)) {
    if (getLoadStoreAddressSpace(&instruction) != kGlobalSpace) return false;
    --loads;
  }
  return any_of(instruction.operand_values(), [&](const Value* operand) {
    return comesFromLoads(operand, loop, loads, depth + 1);
  });
}

}  // namespace

void unfuseSumsOfGathers(Function& kernel) {
  const LoopInfo loops{DominatorTree(kernel)};
  for (Instruction& fused : make_early_inc_range(instructions(kernel))) {
    const bool isContracted =
        PatternMatch::match(&fused, PatternMatch::m_Intrinsic<Intrinsic::fma>()) &&
        fused.hasAllowContract();
    const Loop* loop = isContracted ? loops.getLoopFor(fused.getParent()) : nullptr;
    auto* sum = loop != nullptr ? dyn_cast<PHINode>(fused.getOperand(2)) : nullptr;
    if (sum == nullptr || sum->getParent() != loop->getHeader() ||
        !is_contained(sum->incoming_values(), &fused))
      continue;
    if (!comesFromLoads(fused.getOperand(0), *loop, 2) &&
        !comesFromLoads(fused.getOperand(1), *loop, 2))
      continue;

    IRBuilder<> builder(&fused);
    builder.setFastMathFlags(fused.getFastMathFlags());
    builder.getFastMathFlags().setAllowContract(false);
    replace(fused,
            builder.CreateFAdd(builder.CreateFMul(fused.getOperand(0), fused.getOperand(1)), sum));
  }
}

void guardDivisions(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (instruction.isIntDivRem()) guardDivision(instruction);
  }
}

void pinDownArithmetic(Function& function, bool hasFma) {
  guardDivisions(function);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::fmuladd) {
      replace(instruction, contract(*intrinsic, hasFma));
    } else if (primitiveOf(instruction) == Primitive::HasFma) {
      replace(instruction, ConstantInt::get(instruction.getType(), hasFma ? 1 : 0));
    }
  }
}

}  // namespace heddle::compiler
