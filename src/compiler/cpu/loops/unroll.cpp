#include "compiler/cpu/loops/unroll.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/cpu/analysis/access_pattern.h"
#include "compiler/cpu/analysis/shape_analysis.h"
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

// The most instructions that the loop may become.
unsigned allowance(const Loop& loop, bool isHot, LoopFacts& facts) {
  unsigned limit = isHot ? 400 : 60;
  for (Instruction* instruction : instructionsOf(loop)) {
    if (indexesByIteration(*instruction, loop, facts)) return isHot ? 5000 : 600;
    if (isHot && primitiveOf(*instruction) == Primitive::Barrier) limit = 1200;
  }
  return limit;
}

// Its number of steps, or in a hot kernel the most that a short search can take. 0 if neither.
unsigned iterationsToUnroll(const Loop& loop, bool isHot, LoopFacts& facts) {
  constexpr unsigned kMaxSearchTripCount = 8;
  const unsigned iterations = facts.tripCount(loop);
  if (iterations != 0 || !isHot) return iterations;
  const unsigned most = facts.maxTripCount(loop);
  return most <= kMaxSearchTripCount && loop.getExitingBlock() == nullptr ? most : 0;
}

void requestUnrolling(Loop& loop, unsigned iterations) {
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* request = MDNode::get(
      context, {MDString::get(context, "llvm.loop.unroll.count"),
                ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), iterations))});
  loop.setLoopID(
      makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll."}, {request}));
}

// Inner loops first. Returns how many it asked for.
unsigned chooseShortLoops(Function& item, bool isHot, std::int64_t& budget) {
  constexpr unsigned kMaxTripCount = 80;
  // The halving loops around barriers, rather than those over the tiles of a matrix.
  constexpr unsigned kMaxBarrierTripCount = 14;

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
    if (iterations == 0 || iterations > (hasBarrier ? kMaxBarrierTripCount : kMaxTripCount))
      continue;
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

// How many steps fill a cache line, or 0 if the lanes do not each walk a row.
unsigned iterationsPerLine(Instruction& access, const Loop& loop, const ShapeAnalysis& shapes,
                           LoopFacts& facts) {
  Value* pointer = getLoadStorePointerOperand(&access);
  if (pointer == nullptr || access.getParent() != loop.getHeader()) return 0;
  if (isa<AllocaInst>(getUnderlyingObject(pointer))) return 0;

  const unsigned size = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  const auto kind = findPattern(shapes.of(pointer), shapes.layout(), 0, size, std::array{0U}).kind;
  const auto* stride = dyn_cast_or_null<SCEVConstant>(facts.strideOf(pointer, loop));
  if (kind != AccessPattern::Kind::Scattered || stride == nullptr ||
      stride->getAPInt().abs() != size)
    return 0;
  return std::min(64 / size, 16U);
}

}  // namespace

void dropUnrollPragmas(Function& item) {
  for (LoopFacts facts(item); Loop* loop : facts.loops.getLoopsInPreorder()) {
    if ((hasUnrollTransformation(loop) & TM_Enable) != 0) loop->setLoopID(nullptr);
  }
}

unsigned unrollShortLoops(Function& item, bool isHot, Optimizer& optimizer) {
  // Bounds the growth of the whole kernel, so that build time stays in step with its length.
  std::int64_t budget = (isHot ? 12000 : 2000) + item.getInstructionCount();
  constexpr unsigned kMaxNesting = 4;
  unsigned total = 0;
  for (unsigned round = 0; round < kMaxNesting; ++round) {
    const unsigned count = chooseShortLoops(item, isHot, budget);
    if (count == 0) break;
    optimizer.unrollAsRequested(item);
    total += count;
  }
  return total;
}

unsigned unrollRowLoops(Function& item, const ShapeAnalysis& shapes, Optimizer& optimizer) {
  constexpr unsigned kMaxUnrolledSize = 400;
  LoopFacts facts(item);
  unsigned count = 0;
  for (Loop* loop : facts.loops.getLoopsInPreorder()) {
    // In one block, and with the same number of steps for all lanes.
    if (loop->getNumBlocks() != 1 || shapes.isDivergentJoin(loop->getUniqueExitBlock())) continue;

    unsigned iterations = 0;
    for (Instruction& instruction : *loop->getHeader()) {
      iterations = std::max(iterations, iterationsPerLine(instruction, *loop, shapes, facts));
    }
    while (iterations * loop->getHeader()->size() > kMaxUnrolledSize) {
      iterations /= 2;
    }
    if (iterations < 2) continue;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", iterations);
    ++count;
  }

  if (count != 0) optimizer.unrollAsRequested(item);
  return count;
}

}  // namespace heddle::compiler
