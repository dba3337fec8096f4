#include "compiler/cpu/memory/segments.h"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/cpu/analysis/address_motion.h"
#include "compiler/support/address_space.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/optimizer.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr std::int64_t kBytesAhead = 2048;
constexpr std::int64_t kMaxStride = 16;
constexpr std::int64_t kLineSize = 64;

// Where `value` starts, if it is a load that goes densely through a buffer in `loop`.
const SCEV* startOfWalk(Value* value, const Loop& loop, LoopFacts& facts) {
  auto* load = dyn_cast<LoadInst>(value);
  if (load == nullptr || load->getPointerAddressSpace() != kGlobalSpace) return nullptr;
  const auto address = StridedAddress::of(load->getPointerOperand(), loop, facts);
  return address && address->stride > 0 && address->stride <= kMaxStride ? address->start : nullptr;
}

SmallVector<const SCEV*> startsOfSegments(const Loop& loop, LoopFacts& facts) {
  const auto isFromTable = [&](const SCEV* term) {
    const auto* value = dyn_cast<SCEVUnknown>(term);
    return value && startOfWalk(value->getValue(), *loop.getParentLoop(), facts);
  };

  SmallVector<const SCEV*> starts;
  for (Instruction& instruction : *loop.getHeader()) {
    const SCEV* start = startOfWalk(&instruction, loop, facts);
    const auto isNear = [&](const SCEV* other) {
      const auto distance = facts.evolution.computeConstantDifference(start, other);
      return distance && distance->abs().ult(kLineSize);
    };
    if (start && SCEVExprContains(start, isFromTable) && none_of(starts, isNear))
      starts.push_back(start);
  }
  return starts;
}

}  // namespace

unsigned prefetchSegments(Function& function, Optimizer& optimizer) {
  optimizer.run(function, "loop-simplify");
  LoopFacts facts(function);
  SCEVExpander expander(facts.evolution, "segment");
  unsigned count = 0;
  for (const Loop* loop : facts.loops.getLoopsInPreorder()) {
    if (loop->getLoopPreheader() == nullptr || !facts.hasIrregularTripCount(*loop)) continue;

    Instruction* place = loop->getLoopPreheader()->getTerminator();
    IRBuilder<> builder(place);
    for (const SCEV* start : startsOfSegments(*loop, facts)) {
      if (!expander.isSafeToExpandAt(start, place)) continue;
      Value* ahead = builder.CreatePtrAdd(expander.expandCodeFor(start, nullptr, place),
                                          builder.getInt64(kBytesAhead));
      builder.CreateIntrinsic(
          Intrinsic::prefetch, {ahead->getType()},
          {ahead, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
      ++count;
    }
  }
  return count;
}

}  // namespace heddle::compiler
