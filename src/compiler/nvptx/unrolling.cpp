#include "compiler/nvptx/unrolling.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <bit>

#include "compiler/support/budgets.h"
#include "compiler/support/loop_facts.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

unsigned copiesOf(const Loop& loop, LoopFacts& facts) {
  std::size_t size = 0;
  bool usesArray = false;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      // An atomic takes long either way, and the assembler takes very long over many.
      if (instruction.isAtomic()) return 1;
      const Value* address = getLoadStorePointerOperand(&instruction);
      usesArray |= address != nullptr && isa<AllocaInst>(getUnderlyingObject(address));
      ++size;
    }
  }

  const unsigned trips = facts.tripCount(loop);
  if (usesArray && trips != 0 && trips <= kMaxUnrolledTripCount &&
      trips * size <= kUnrolledSizeOverArray.hot)
    return trips;
  return std::bit_floor(
      std::min(kGpuUnrolledSize / std::max<std::size_t>(size, 1), kMaxGpuUnrollCount));
}

}  // namespace

bool unrollInnerLoops(Function& entry, Optimizer& optimizer) {
  bool hasChosen = false;
  LoopFacts facts(entry);
  for (Loop* loop : facts.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified) continue;
    const unsigned copies = copiesOf(*loop, facts);
    if (copies < 2) continue;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", copies);
    hasChosen = true;
  }
  if (hasChosen) optimizer.unrollAsAsked(entry);
  return hasChosen;
}

}  // namespace heddle::compiler
