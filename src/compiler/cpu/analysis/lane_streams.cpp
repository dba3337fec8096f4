#include "compiler/cpu/analysis/lane_streams.h"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/cpu/analysis/lookahead.h"
#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

static_assert(kFetchBytes <= kLongBatch, "canReadAhead looks no further");

// LLVM knows the size of memory other than buffers, and may treat a load past its end as
// unreachable.
bool readsBuffer(const LoadInst& load) {
  const unsigned space = load.getPointerAddressSpace();
  return (space == kGlobalSpace || space == kConstantSpace) &&
         isa<Argument>(getUnderlyingObjectAggressive(load.getPointerOperand()));
}

}  // namespace

unsigned iterationsPerFetch(LoadInst& load, AddressMotion& motion, const AccessGroups& groups) {
  const Loop* loop = motion.loopOf(load);
  const AccessGroup* group = groups.of(load);
  const unsigned size = accessSize(load);
  if (loop == nullptr || group == nullptr || group->members.size() > 1 ||
      size > sizeof(std::uint32_t))
    return 0;
  // If the rows are evenly spaced and all lanes have the same trip count, the loop is unrolled
  // instead.
  if (motion.byLane(load).isAffine() && !motion.shapes().isDivergent(loop)) return 0;

  LoopFacts& facts = motion.loopFacts();
  const bool isStream = motion.constantByIteration(load) == size && motion.isScattered(load) &&
                        facts.dominates(load, *loop->getLoopLatch()->getTerminator());
  return isStream && readsBuffer(load) && canReadAhead(load, *loop, facts) ? kFetchBytes / size : 0;
}

}  // namespace heddle::compiler
