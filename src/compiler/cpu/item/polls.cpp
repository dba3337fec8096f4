#include "compiler/cpu/item/polls.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/item/loop_values.h"
#include "compiler/cpu/item/retries.h"
#include "compiler/lowering/real_calls.h"
#include "compiler/support/address_space.h"
#include "compiler/support/primitives.h"
#include "compiler/support/slicing.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Returns the instructions in `loop` that `value` is computed from, including `value` itself.
Slice sourcesOf(const Value& value, const Loop& loop) {
  Slice sources;
  sources.insert(&value);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    if (!loop.isLoopInvariant(sources[next])) {
      sources.insert_range(cast<Instruction>(sources[next])->operand_values());
    }
  }
  sources.remove_if([&](const Value* source) { return loop.isLoopInvariant(source); });
  return sources;
}

bool staysAtOneAddress(const Instruction& access, const Loop& loop) {
  const auto location = MemoryLocation::getOrNone(&access);
  return location && none_of(sourcesOf(*location->Ptr, loop), [&](const Value* source) {
           return isCarriedBy(loop, *source) || isa<AtomicRMWInst>(source);
         });
}

// Returns `access`, followed by all that the loop computes from it.
Slice dependentsOf(const Instruction& access, const Loop& loop) {
  Slice dependents;
  dependents.insert(&access);
  for (std::size_t next = 0; next < dependents.size(); ++next) {
    for (const User* user : readersOf(*dependents[next], &access, loop)) {
      if (loop.contains(cast<Instruction>(user)) && !decidesOnRetry(*user, access)) {
        dependents.insert(user);
      }
    }
  }
  return dependents;
}

// Returns `access` if it is an atomic add or subtract of an amount that may be nonzero, else null.
const AtomicRMWInst* asCount(const Instruction& access) {
  const auto* update = dyn_cast<AtomicRMWInst>(&access);
  if (update == nullptr) return nullptr;
  const auto* step = dyn_cast<ConstantInt>(update->getValOperand());
  const bool counts =
      is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation());
  return counts && (step == nullptr || !step->isZero()) ? update : nullptr;
}

bool updatesAtomically(const Function& function) {
  const auto updates = [](const Function* one) {
    return any_of(instructions(*one), IsaPred<AtomicRMWInst, AtomicCmpXchgInst>);
  };
  return updates(&function) || any_of(realCallees(function), updates);
}

// Whether the loop has a different update of the same address, as when a work-item gives back a
// semaphore that it failed to get.
bool isUndone(const AtomicRMWInst& count, const Loop& loop) {
  const auto undoes = [&](const Instruction& other) {
    if (const Function* callee = realCallee(other)) return updatesAtomically(*callee);
    const auto location = MemoryLocation::getOrNone(&other);
    return location && other.isAtomic() && other.mayWriteToMemory() && !isa<LoadInst>(other) &&
           !other.isIdenticalTo(&count) &&
           isSameComputation(location->Ptr, count.getPointerOperand());
  };
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, undoes); });
}

// Whether the value feeds an address or floating-point arithmetic. A ticket selects a piece of
// work, while a polled value is only tested or kept.
bool selectsWork(const Slice& dependents) {
  return any_of(dependents, [](const Value* value) {
    return isa<GetElementPtrInst>(value) || value->getType()->isFPOrFPVectorTy();
  });
}

// Whether `value` rises with `count`.
bool risesWith(const Value* value, const AtomicRMWInst& count, const Loop& loop) {
  if (value == &count) return true;
  if (isa<ZExtInst, SExtInst, FreezeInst>(value))
    return risesWith(cast<User>(value)->getOperand(0), count, loop);
  const auto* sum = dyn_cast<AddOperator>(value);
  return sum != nullptr && loop.isLoopInvariant(sum->getOperand(1)) &&
         risesWith(sum->getOperand(0), count, loop);
}

// Whether an add of an unknown amount is tested for equality. That is a poll: the amount may be
// zero, and tickets are not compared with one value.
bool awaitsOneValue(const AtomicRMWInst& count) {
  return !isa<Constant>(count.getValOperand()) && any_of(count.users(), [](const User* user) {
    return isa<ICmpInst>(user) && cast<ICmpInst>(user)->isEquality();
  });
}

// Whether the update itself moves the value towards the loop's exit, as in `while (atomic_inc(next)
// < end)`. A work-item can end such a loop alone.
bool countsTowardsExit(const AtomicRMWInst& count, const Slice& dependents, const Loop& loop) {
  const auto* step = dyn_cast<ConstantInt>(count.getValOperand());
  if (step == nullptr) return false;
  const bool rises = step->isNegative() == (count.getOperation() == AtomicRMWInst::Sub);

  return any_of(dependents, [&](const Value* dependent) {
    const auto* branch = dyn_cast<BranchInst>(dependent);
    if (branch == nullptr || !loop.isLoopExiting(branch->getParent())) return false;
    const auto* test = dyn_cast<ICmpInst>(branch->getCondition());
    if (test == nullptr || test->isEquality()) return false;

    CmpInst::Predicate stays = test->getPredicate();
    if (!loop.contains(branch->getSuccessor(0))) stays = CmpInst::getInversePredicate(stays);
    const unsigned side = dependents.contains(test->getOperand(0)) ? 0 : 1;
    if (side == 1) stays = CmpInst::getSwappedPredicate(stays);
    return risesWith(test->getOperand(side), count, loop) &&
           loop.isLoopInvariant(test->getOperand(1 - side)) &&
           rises == (ICmpInst::isLT(stays) || ICmpInst::isLE(stays));
  });
}

// Returns all that decides whether the loop goes on, also by deciding whether it sets a flag in
// memory.
Slice sliceExit(const Loop& loop, PostDominatorTree& postDominators) {
  SmallVector<BasicBlock*> blocks;
  loop.getLoopLatches(blocks);
  while (true) {
    Slice control = sliceControlOf(blocks, postDominators, &loop);
    const auto setsFlag = [&](const Instruction& write) {
      return (isa<StoreInst, MemIntrinsic>(write) || realCallee(write) != nullptr) &&
             any_of(readersOf(write, nullptr, loop),
                    [&](const User* reader) { return control.contains(reader); });
    };
    const std::size_t known = blocks.size();
    for (BasicBlock* block : loop.blocks()) {
      if (!is_contained(blocks, block) && any_of(*block, setsFlag)) blocks.push_back(block);
    }
    if (blocks.size() == known) return control;
  }
}

class PollFinder {
 public:
  PollFinder(const Loop& loop, PostDominatorTree& postDominators)
      : loop_(loop), postDominators_(postDominators) {}

  std::optional<Poll> examine(const Instruction& access) {
    if (!mayPoll(access)) return std::nullopt;

    const Slice dependents = dependentsOf(access, loop_);
    // To the loops around it, a retry is one atomic update, whose result they may wait for.
    const auto holdsAccess = [&](const Loop* inner) { return inner->contains(&access); };
    if (isRetry(access, loop_, postDominators_) &&
        (none_of(loop_, holdsAccess) || !decidesExit(dependents)))
      return std::nullopt;

    if (startsInnerRetry(access, dependents) && !decidesExit(dependents)) return std::nullopt;

    const bool steersBranch = any_of(dependents, IsaPred<BranchInst, SwitchInst>);
    const auto stores = [](const Value* value) {
      return isa<StoreInst, AtomicRMWInst>(value) ||
             realCallee(*cast<Instruction>(value)) != nullptr;
    };
    if (!steersBranch && none_of(drop_begin(dependents), stores)) return std::nullopt;

    const AtomicRMWInst* count = asCount(access);
    if (count != nullptr && isTicket(*count, dependents)) return std::nullopt;

    const bool isSpin =
        staysAtOneAddress(access, loop_) && (!steersBranch || decidesExit(dependents));
    return Poll{&access, steersBranch, isSpin};
  }

 private:
  // Whether it only reads the value that the retry of an inner loop expects at first.
  bool startsInnerRetry(const Instruction& access, const Slice& dependents) const {
    const auto* load = dyn_cast<LoadInst>(&access);
    return load != nullptr && any_of(dependents, [&](const Value* value) {
             const auto* exchange = dyn_cast<AtomicCmpXchgInst>(value);
             return exchange != nullptr &&
                    isSameComputation(exchange->getPointerOperand(), load->getPointerOperand()) &&
                    any_of(loop_, [&](const Loop* inner) { return inner->contains(exchange); }) &&
                    isRetry(*exchange, loop_, postDominators_);
           });
  }

  bool isTicket(const AtomicRMWInst& count, const Slice& dependents) {
    if (!decidesExit(dependents)) return true;
    if (isUndone(count, loop_) || awaitsOneValue(count)) return false;
    return !staysAtOneAddress(count, loop_) || selectsWork(dependents) ||
           countsTowardsExit(count, dependents, loop_);
  }

  bool decidesExit(const Slice& dependents) {
    if (!control_) control_ = sliceExit(loop_, postDominators_);
    return any_of(dependents, [&](const Value* value) { return control_->contains(value); });
  }

  const Loop& loop_;
  PostDominatorTree& postDominators_;
  std::optional<Slice> control_;
};

}  // namespace

bool mayPoll(const Instruction& instruction) {
  if (instruction.use_empty()) return false;
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    return !load->isSimple() && load->getPointerAddressSpace() != kPrivateSpace;
  }
  // An indirect call is a call of the host.
  const auto* call = dyn_cast<CallInst>(&instruction);
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) || (call && call->isIndirectCall());
}

SmallVector<Poll> findPolls(const Loop& loop, PostDominatorTree& postDominators) {
  if (none_of(loop.blocks(), [](const BasicBlock* block) { return any_of(*block, mayPoll); }))
    return {};

  PollFinder finder(loop, postDominators);
  SmallVector<Poll> polls;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      if (const std::optional<Poll> poll = finder.examine(instruction)) polls.push_back(*poll);
    }
  }
  return polls;
}

}  // namespace heddle::compiler
