#include "compiler/cpu/item/loop_values.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lowering/real_calls.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool mayOverlap(const Value& first, const Value& second) {
  const Value* one = getUnderlyingObject(&first, 0);
  const Value* other = getUnderlyingObject(&second, 0);
  const auto isRoot = IsaPred<AllocaInst, GlobalVariable, Argument>;
  if (one == other || !isRoot(one) || !isRoot(other)) return true;
  // Two arguments may be the same buffer.
  return isa<Argument>(one) && isa<Argument>(other) && one->getType() == other->getType();
}

}  // namespace

bool isCarriedBy(const Loop& loop, const Value& value) {
  return isa<PHINode>(value) && cast<PHINode>(value).getParent() == loop.getHeader();
}

bool isSameComputation(const Value* first, const Value* second, unsigned depth) {
  constexpr unsigned kMaxDepth = 6;
  first = first->stripPointerCasts();
  second = second->stripPointerCasts();
  if (first == second) return true;

  const auto* one = dyn_cast<Instruction>(first);
  const auto* other = dyn_cast<Instruction>(second);
  if (!one || !other || depth == kMaxDepth || isa<PHINode, AllocaInst>(one) ||
      !one->isSameOperationAs(other))
    return false;
  return equal(one->operand_values(), other->operand_values(),
               [&](const Value* a, const Value* b) { return isSameComputation(a, b, depth + 1); });
}

SmallVector<const User*> readersOf(const Value& value, const Instruction* poll, const Loop& loop) {
  SmallVector<const User*> readers(value.users());
  const Value* written = nullptr;
  if (isa<StoreInst>(value) || (isa<AtomicRMWInst, AtomicCmpXchgInst>(value) && &value != poll))
    written = MemoryLocation::get(cast<Instruction>(&value)).Ptr;
  if (const auto* copy = dyn_cast<MemIntrinsic>(&value)) written = copy->getRawDest();
  if (written == nullptr && realCallee(cast<Instruction>(value)) == nullptr) return readers;

  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& reader : *block) {
      const Value* read = nullptr;
      if (const auto* load = dyn_cast<LoadInst>(&reader)) read = load->getPointerOperand();
      if (const auto* copy = dyn_cast<MemTransferInst>(&reader)) read = copy->getRawSource();
      // A real call may read and write anything.
      if (realCallee(reader) != nullptr ||
          (read != nullptr && (written == nullptr || mayOverlap(*written, *read))))
        readers.push_back(&reader);
    }
  }
  return readers;
}

}  // namespace heddle::compiler
