#include "compiler/cpu/analysis/lookahead.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/cpu/analysis/address_motion.h"
#include "compiler/cpu/analysis/aliasing.h"
#include "compiler/lowering/survey.h"
#include "compiler/support/address_space.h"
#include "compiler/support/loop_facts.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Whether `load` has no dependence on `writer` within a batch of iterations. An operation that
// orders memory counts as one, since it may make another work-item's write visible.
bool isIndependent(Instruction& writer, LoadInst& load, const Loop& loop, LoopFacts& facts) {
  const auto written = MemoryLocation::getOrNone(&writer);
  const bool isShared = load.getPointerAddressSpace() != kPrivateSpace;
  if (!written || (isShared && ordersMemory(writer))) return false;
  if (!mayAlias(written->Ptr, load.getPointerOperand())) return true;

  auto* store = dyn_cast<StoreInst>(&writer);
  if (store == nullptr) return false;
  const auto writing = StridedAddress::of(store->getPointerOperand(), loop, facts);
  const auto reading = StridedAddress::of(load.getPointerOperand(), loop, facts);
  if (!writing || !reading || writing->stride != reading->stride) return false;
  if (writing->start->getType() != reading->start->getType()) return false;
  const auto distance = facts.evolution.computeConstantDifference(writing->start, reading->start);
  if (!distance) return false;

  const bool readsFirst =
      facts.dominates(load, writer) && facts.loops.getLoopFor(load.getParent()) == &loop;
  const std::int64_t writtenSize = written->Size.getValue();
  const std::int64_t readSize = MemoryLocation::get(&load).Size.getValue();
  return none_of(seq<std::int64_t>(readsFirst ? 1 : 0, kLongBatch), [&](std::int64_t later) {
    const APInt read = (later * reading->stride) - *distance;
    return read.slt(writtenSize) && read.sgt(-readSize);
  });
}

}  // namespace

std::optional<InductionVariable> InductionVariable::of(const PHINode& variable, const Loop& loop) {
  const auto* next = dyn_cast<Instruction>(variable.getIncomingValueForBlock(loop.getLoopLatch()));
  if (next == nullptr || next->getNumOperands() != 2 || next->getOperand(0) != &variable)
    return std::nullopt;

  const unsigned opcode = next->getOpcode();
  if (const auto* address = dyn_cast<GetElementPtrInst>(next)) {
    APInt offset(64, 0);
    if (!address->accumulateConstantOffset(next->getDataLayout(), offset)) return std::nullopt;
    return InductionVariable(opcode, offset.getSExtValue());
  }

  const auto* amount = dyn_cast<ConstantInt>(next->getOperand(1));
  if (amount == nullptr || !variable.getType()->isIntegerTy() || amount->getBitWidth() > 64)
    return std::nullopt;
  if (opcode != Instruction::Add && !next->isLogicalShift()) return std::nullopt;
  return InductionVariable(opcode, amount->getSExtValue());
}

Value* InductionVariable::advance(IRBuilder<>& builder, Value* value, Value* iterations) const {
  Value* amount = builder.CreateMul(builder.CreateZExt(iterations, builder.getInt64Ty()),
                                    builder.getInt64(amount_));
  if (opcode_ == Instruction::GetElementPtr) return builder.CreatePtrAdd(value, amount);

  Type* type = value->getType();
  Value* result = builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode_), value,
                                      builder.CreateTrunc(amount, type));
  if (opcode_ == Instruction::Add) return result;
  Value* keepsBits = builder.CreateICmpULT(amount, builder.getInt64(type->getIntegerBitWidth()));
  return builder.CreateSelect(keepsBits, result, Constant::getNullValue(type));
}

bool canReadAhead(LoadInst& load, const Loop& loop, LoopFacts& facts) {
  const auto isHarmless = [&](Instruction& instruction) {
    return !instruction.mayWriteToMemory() || isAssumeLikeIntrinsic(&instruction) ||
           isIndependent(instruction, load, loop, facts);
  };
  return load.isSimple() &&
         all_of(loop.blocks(), [&](BasicBlock* block) { return all_of(*block, isHarmless); });
}

}  // namespace heddle::compiler
