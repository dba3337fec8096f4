#include "compiler/cpu/item/waiting.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/item/block_copies.h"
#include "compiler/cpu/item/polls.h"
#include "compiler/lowering/survey.h"
#include "compiler/support/address_space.h"
#include "compiler/support/control_flow.h"
#include "compiler/support/debug_info.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/primitives.h"
#include "compiler/support/slicing.h"
#include "protocol/host_services.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// These periods are long enough to cost nothing in a loop that only seems to wait.
constexpr unsigned kIterationsPerYield = 64;
constexpr unsigned kIterationsPerRest = 1024;

// A loop with more instructions than this does some work while it polls.
constexpr std::size_t kIdleLoopSize = 64;

struct WaitingLoop {
  const Loop* loop;
  bool isBounded;
  // The loop does nothing but wait, possibly for another thread, so its own thread may pause.
  bool mayRest;
};

bool hasBarrier(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& instruction) {
    return primitiveOf(instruction) == Primitive::Barrier;
  });
}

// Whether it can go round without a barrier, at which the rest of the group would get to run.
bool maySpin(const Loop& loop) {
  SmallSetVector<const BasicBlock*, 16> reached;
  reached.insert(loop.getHeader());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (hasBarrier(reached[next])) continue;
    for (const BasicBlock* successor : successors(reached[next])) {
      if (successor == loop.getHeader()) return true;
      if (loop.contains(successor)) reached.insert(successor);
    }
  }
  return false;
}

bool isIdle(const Loop& loop) {
  std::size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    size += block->size();
  }
  return size <= kIdleLoopSize;
}

bool looksBeyondGroup(const Poll& poll) {
  const auto location = MemoryLocation::getOrNone(poll.access);
  return !location || location->Ptr->getType()->getPointerAddressSpace() != kLocalSpace;
}

void callBefore(Instruction& place, StringRef name) {
  IRBuilder<> builder(&place);
  FunctionCallee callee = place.getModule()->getOrInsertFunction(name, builder.getVoidTy());
  cast<Function>(callee.getCallee())->setConvergent();
  builder.CreateCall(callee)->setDoesNotThrow();
}

// Adds an iteration count to the loop's header and returns it. A bounded loop may give up after few
// tries, so its count starts such that the second iteration yields. Another goes on from the count
// of the waiting loop around it, if any: that one may hold a lock wherever it yields itself.
Instruction* countIterations(const WaitingLoop& waiting, Value* outerCount) {
  BasicBlock* header = waiting.loop->getHeader();
  IRBuilder<> builder(header, header->getFirstNonPHIIt());
  PHINode* count = builder.CreatePHI(builder.getInt32Ty(), 2);
  Value* first = outerCount != nullptr ? outerCount : builder.getInt32(0);
  if (waiting.isBounded) first = builder.getInt32(kIterationsPerYield - 2);
  Value* next = builder.CreateAdd(count, builder.getInt32(1));
  for (BasicBlock* from : predecessors(header)) {
    count->addIncoming(waiting.loop->contains(from) ? next : first, from);
  }
  return cast<Instruction>(next);
}

// Inserts a block before `place` that runs if `count` is a multiple of `period`, which must be a
// power of two. Returns the block's terminator.
Instruction& nowAndThen(Instruction& place, Value& count, unsigned period) {
  IRBuilder<> builder(&place);
  Value* isDue = builder.CreateIsNull(builder.CreateAnd(&count, period - 1));
  MDNode* seldom = MDBuilder(place.getContext()).createBranchWeights(1, period);
  return *SplitBlockAndInsertIfThen(isDue, &place, false, seldom);
}

void restBefore(Instruction& place, Value& count) {
  IRBuilder<> builder(&place);
  Type* word = builder.getInt64Ty();
  FunctionCallee host = place.getModule()->getOrInsertFunction(
      "__heddle_host_call", word, builder.getInt32Ty(), word, word, word, word);
  Value* isFirst = builder.CreateICmpEQ(&count, builder.getInt32(kIterationsPerRest));
  Value* unused = builder.getInt64(0);
  CallInst* call = builder.CreateCall(
      host,
      {builder.getInt32(kHeddleRest), builder.CreateZExt(isFirst, word), unused, unused, unused});
  call->setCallingConv(cast<Function>(host.getCallee())->getCallingConv());
}

// OpenCL promises progress only between sub-groups, so a kernel that knows of none is owed no
// yield. Code for a debugger hides too much in memory to tell a poll.
bool mustNotGuess(const Function& kernel) {
  const Traits traits = survey(kernel);
  return traits.usesSubGroups || traits.readsSubGroupWidth ||
         kernel.hasFnAttribute(kForDebuggerAttribute);
}

class Waits {
 public:
  explicit Waits(Function& kernel)
      : facts_(kernel), postDominators_(kernel), mustNotGuess_(mustNotGuess(kernel)) {
    SmallPtrSet<const Loop*, 4> retries;
    for (const Instruction* mark : callsTo(Primitive::Retry, kernel)) {
      retries.insert(facts_.loops.getLoopFor(mark->getParent()));
    }
    for (const Loop* loop : facts_.loops.getLoopsInPreorder()) {
      if (!retries.contains(loop)) examine(*loop);
    }
  }

  bool reachBeyondGroup() const { return reachBeyondGroup_; }

  void addYields() {
    // Add all counts before splitting any block, since LoopInfo does not know the new blocks.
    SmallVector<Instruction*> counts;
    DenseMap<const Loop*, Value*> countOf;
    for (const WaitingLoop& waiting : loops_) {
      countOf[waiting.loop] = counts.emplace_back(
          countIterations(waiting, countOf.lookup(waiting.loop->getParentLoop())));
    }
    for (auto [waiting, count] : zip_equal(loops_, counts)) {
      Instruction& place = nowAndThen(*count->getNextNode(), *count, kIterationsPerYield);
      callBefore(place, "__heddle_yield");
      if (waiting.mayRest) restBefore(nowAndThen(place, *count, kIterationsPerRest), *count);
    }
  }

 private:
  // Whether another work-item could have any say in the loop's end.
  bool mayDependOnOthers(const Loop& loop) {
    if (none_of(loop.blocks(), [](const BasicBlock* block) { return any_of(*block, mayPoll); }))
      return false;
    SmallVector<BasicBlock*> latches;
    loop.getLoopLatches(latches);
    return any_of(sliceControlOf(latches, postDominators_, &loop), [&](const Value* value) {
      return !loop.isLoopInvariant(value) && cast<Instruction>(value)->mayReadFromMemory();
    });
  }

  void examine(const Loop& loop) {
    SmallVector<Poll> polls = findPolls(loop, postDominators_);
    if (polls.empty() && !(mustNotGuess_ && mayDependOnOthers(loop))) return;

    // Beside a barrier or a fence, a polled value that is only stored counts too, since other
    // work-items may branch on it.
    const bool sharesPolls = any_of(loop.blocks(), [](const BasicBlock* block) {
      return hasBarrier(block) || any_of(*block, IsaPred<FenceInst>);
    });
    const bool isBounded = facts_.isBounded(loop);
    erase_if(polls, [&](const Poll& poll) {
      return (isBounded && !poll.isSpin) || (!sharesPolls && !poll.steersBranch);
    });
    if (polls.empty() && (isBounded || !mustNotGuess_ || !mayDependOnOthers(loop))) return;

    const bool isBeyondGroup = any_of(polls, looksBeyondGroup);
    reachBeyondGroup_ |= isBeyondGroup;
    if (maySpin(loop)) loops_.push_back({&loop, isBounded, isBeyondGroup && isIdle(loop)});
  }

  LoopFacts facts_;
  PostDominatorTree postDominators_;
  bool mustNotGuess_;
  SmallVector<WaitingLoop> loops_;
  bool reachBeyondGroup_ = false;
};

}  // namespace

bool waitsForOthers(Function& function) {
  // LLVM may since have made a poll unrecognizable.
  if (!callsTo(Primitive::Yield, function).empty()) return true;
  if (none_of(instructions(function), mayPoll)) return false;

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  PostDominatorTree postDominators(function);
  return any_of(loops.getLoopsInPreorder(), [&](const Loop* loop) {
    return maySpin(*loop) &&
           any_of(findPolls(*loop, postDominators), std::mem_fn(&Poll::steersBranch));
  });
}

bool addYields(Function& kernel, Optimizer& optimizer) {
  // A copy of a volatile struct may be a poll too.
  expandBlockCopies(kernel, /*onlyVolatile=*/true);

  bool mayWait = false;
  if (any_of(instructions(kernel), mayPoll)) {
    // LoopInfo does not see irreducible cycles.
    if (isIrreducible(kernel)) normalizeControlFlow(kernel, optimizer);
    Waits waits(kernel);
    waits.addYields();
    mayWait = waits.reachBeyondGroup();
  }

  const bool yields = !callsTo(Primitive::Yield, kernel).empty();
  for (Instruction* mark : callsTo(Primitive::LineUp, kernel)) {
    if (yields) callBefore(*mark, "__heddle_barrier");
    mark->eraseFromParent();
  }
  for (Instruction* mark : callsTo(Primitive::Retry, kernel)) {
    mark->eraseFromParent();
  }
  return mayWait;
}

}  // namespace heddle::compiler
