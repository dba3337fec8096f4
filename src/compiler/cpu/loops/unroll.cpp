#include "compiler/cpu/loops/unroll.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/cpu/analysis/address_motion.h"
#include "compiler/cpu/target/target.h"
#include "compiler/support/budgets.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/optimizer.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

auto instructionsOf(const Loop& loop) {
  SmallVector<Instruction*> instructions;
  for (BasicBlock* block : loop.blocks()) {
    append_range(instructions, make_pointer_range(*block));
  }
  return instructions;
}

bool indexesByIteration(Instruction& access, const Loop& loop, LoopFacts& facts) {
  Value* pointer = getLoadStorePointerOperand(&access);
  if (pointer == nullptr) return false;

  const Value* object = getUnderlyingObject(pointer);
  const auto* table = dyn_cast<GlobalVariable>(object);
  if (!isa<AllocaInst>(object) && !(table && table->isConstant())) return false;
  return !facts.evolution.isLoopInvariant(facts.evolution.getSCEV(pointer), &loop);
}

// Returns the most instructions that the unrolled loop may have.
unsigned allowance(const Loop& loop, bool isHot, LoopFacts& facts) {
  unsigned limit = kUnrolledSize(isHot);
  for (Instruction* instruction : instructionsOf(loop)) {
    if (indexesByIteration(*instruction, loop, facts)) return kUnrolledSizeOverArray(isHot);
    if (primitiveOf(*instruction) == Primitive::Barrier) limit = kUnrolledSizeOverBarrier(isHot);
  }
  return limit;
}

bool indexesArray(const Loop& loop, LoopFacts& facts) {
  return any_of(instructionsOf(loop),
                [&](Instruction* access) { return indexesByIteration(*access, loop, facts); });
}

// Returns the trip count, or the maximum trip count of a short loop with early exits. Returns 0 if
// neither is known.
unsigned iterationsToUnroll(const Loop& loop, bool isHot, LoopFacts& facts) {
  if (const unsigned iterations = facts.tripCount(loop)) return iterations;
  if (loop.getExitingBlock() != nullptr || (!isHot && !indexesArray(loop, facts))) return 0;
  const unsigned most = facts.maxTripCount(loop);
  return most <= kMaxUnrolledSearchTripCount(isHot) ? most : 0;
}

// LLVM may have merged two loops, so that work-items reach one barrier in different iterations.
// They would wait at different copies of it.
bool maySkipBarrier(const Loop& loop, const LoopFacts& facts) {
  return any_of(instructionsOf(loop), [&](const Instruction* instruction) {
    return primitiveOf(*instruction) == Primitive::Barrier &&
           !facts.isInEachIteration(*instruction->getParent(), loop);
  });
}

void requestUnrolling(Loop& loop, unsigned iterations) {
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* request = MDNode::get(
      context, {MDString::get(context, "llvm.loop.unroll.count"),
                ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), iterations))});
  loop.setLoopID(
      makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll."}, {request}));
}

// Marks loops for unrolling, inner loops first. Returns how many it marked.
unsigned chooseShortLoops(Function& item, bool isHot, std::int64_t& budget) {
  LoopFacts facts(item);
  SmallPtrSet<const Loop*, 8> aroundChosen;
  unsigned count = 0;
  const auto loops = facts.loops.getLoopsInPreorder();
  for (Loop* loop : reverse(loops)) {
    if (aroundChosen.contains(loop) || (hasUnrollTransformation(loop) & TM_Disable) != 0) continue;

    const auto instructions = instructionsOf(*loop);
    const bool hasBarrier = any_of(instructions, [](const Instruction* instruction) {
      return primitiveOf(*instruction) == Primitive::Barrier;
    });
    const unsigned iterations = iterationsToUnroll(*loop, isHot, facts);
    const std::int64_t size = std::int64_t{iterations} * instructions.size();
    if (iterations == 0 ||
        iterations > (hasBarrier ? kMaxUnrolledBarrierTripCount : kMaxUnrolledTripCount))
      continue;
    if (hasBarrier && maySkipBarrier(*loop, facts)) continue;
    if (size > budget || size > allowance(*loop, isHot, facts)) continue;

    budget -= size;
    requestUnrolling(*loop, iterations);
    ++count;
    for (const Loop* outer = loop; outer != nullptr; outer = outer->getParentLoop()) {
      aroundChosen.insert(outer);
    }
  }
  return count;
}

// Returns how many iterations cover a cache line, or 0 unless each lane moves along a row of its
// own.
unsigned iterationsPerLine(const Instruction& access, AddressMotion& motion) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  if (pointer == nullptr || isa<AllocaInst>(getUnderlyingObject(pointer))) return 0;

  const unsigned size = accessSize(access);
  const std::optional<std::int64_t> stride = motion.constantByIteration(access);
  if (!motion.isScattered(access) || !stride || std::abs(*stride) != size) return 0;
  return kCacheLineBytes / std::max(size, 4U);
}

}  // namespace

void dropLoopPragmas(Function& item) {
  for (LoopFacts facts(item); Loop* loop : facts.loops.getLoopsInPreorder()) {
    if (((hasUnrollTransformation(loop) | hasVectorizeTransformation(loop)) & TM_Enable) != 0)
      loop->setLoopID(nullptr);
  }
}

unsigned unrollShortLoops(Function& item, bool isHot, Optimizer& optimizer) {
  std::int64_t budget = kUnrollingGrowth(isHot) + item.getInstructionCount();
  unsigned total = 0;
  for (unsigned round = 0; round < kMaxUnrolledNesting; ++round) {
    const unsigned count = chooseShortLoops(item, isHot, budget);
    if (count == 0) break;
    optimizer.unrollAsRequested(item);
    total += count;
  }
  return total;
}

unsigned unrollRowLoops(Function& function, const WorkItem& item, const PacketLayout& packet,
                        Optimizer& optimizer) {
  AddressMotion motion(function, item, packet);
  unsigned count = 0;
  for (Loop* loop : motion.loopFacts().loops.getLoopsInPreorder()) {
    // The loop must be a single block, with the same trip count in all lanes.
    if (loop->getNumBlocks() != 1 || motion.shapes().isDivergentJoin(loop->getUniqueExitBlock()))
      continue;

    unsigned iterations = 0;
    for (Instruction& instruction : *loop->getHeader()) {
      iterations = std::max(iterations, iterationsPerLine(instruction, motion));
    }
    while (iterations * loop->getHeader()->size() > kMaxUnrolledRowSize) {
      iterations /= 2;
    }
    if (iterations < 2) continue;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", iterations);
    ++count;
  }

  if (count == 0) return 0;

  optimizer.unrollAsRequested(function);
  normalizeControlFlow(function, optimizer);
  return count;
}

}  // namespace heddle::compiler
