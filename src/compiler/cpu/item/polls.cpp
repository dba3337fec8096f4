#include "compiler/cpu/item/polls.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/IR/Instructions.h>

#include "compiler/support/address_space.h"
#include "compiler/support/slicing.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// What the loop computes `value` from.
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

bool isCarriedBy(const Loop& loop, const Value& value) {
  return isa<PHINode>(value) && cast<PHINode>(value).getParent() == loop.getHeader();
}

bool staysAtOneAddress(const Instruction& access, const Loop& loop) {
  const auto location = MemoryLocation::getOrNone(&access);
  return location && none_of(sourcesOf(*location->Ptr, loop), [&](const Value* source) {
           return isCarriedBy(loop, *source) || isa<AtomicRMWInst>(source);
         });
}

// It tries to change the value that was just seen, so some work-item wins each round.
bool isRetry(const Instruction& access, const Loop& loop) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access);
  if (exchange == nullptr || exchange->getCompareOperand() == exchange->getNewValOperand()) {
    return false;
  }
  return any_of(sourcesOf(*exchange->getCompareOperand(), loop), [](const Value* source) {
    return isa<PHINode, LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(source);
  });
}

bool hasBitsOf(const Value* value, const Value& seen) {
  const auto* cast = dyn_cast<BitCastInst>(value);
  return value == &seen || (cast && hasBitsOf(cast->getOperand(0), seen));
}

bool expects(const Value* value, const Value& seen) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(value);
  return exchange && hasBitsOf(exchange->getCompareOperand(), seen);
}

// An exchange that expects what was just `seen`, or the question whether it found that.
bool decidesOnRetry(const User& user, const Value& seen) {
  const auto compares = [&](unsigned side) {
    const auto* found = dyn_cast<ExtractValueInst>(user.getOperand(side));
    return found && expects(found->getAggregateOperand(), seen) &&
           hasBitsOf(user.getOperand(1 - side), seen);
  };
  return expects(&user, seen) || (isa<ICmpInst>(user) && (compares(0) || compares(1)));
}

// Code for a debugger keeps its variables in memory.
SmallVector<const User*> readersOf(const Value& value) {
  const auto* store = dyn_cast<StoreInst>(&value);
  if (store == nullptr) return SmallVector<const User*>(value.users());

  const auto* variable = dyn_cast<AllocaInst>(store->getPointerOperand());
  if (variable == nullptr || variable->getAllocatedType()->isArrayTy()) return {};
  SmallVector<const User*> loads;
  copy_if(variable->users(), std::back_inserter(loads), IsaPred<LoadInst>);
  return loads;
}

// What the loop computes from `access`, which comes first.
Slice dependentsOf(const Instruction& access, const Loop& loop) {
  Slice dependents;
  dependents.insert(&access);
  for (std::size_t next = 0; next < dependents.size(); ++next) {
    for (const User* user : readersOf(*dependents[next])) {
      if (loop.contains(cast<Instruction>(user)) && !decidesOnRetry(*user, access)) {
        dependents.insert(user);
      }
    }
  }
  return dependents;
}

// Null unless it adds or subtracts something that may not be zero.
const AtomicRMWInst* asCount(const Instruction& access) {
  const auto* update = dyn_cast<AtomicRMWInst>(&access);
  if (update == nullptr) return nullptr;
  const auto* step = dyn_cast<ConstantInt>(update->getValOperand());
  const bool counts =
      is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation());
  return counts && (step == nullptr || !step->isZero()) ? update : nullptr;
}

// As a work-item gives back a semaphore that it did not get.
bool isUndone(const AtomicRMWInst& count, const Loop& loop) {
  const auto undoes = [&](const Instruction& other) {
    const auto* update = dyn_cast<AtomicRMWInst>(&other);
    return update != nullptr && !update->isIdenticalTo(&count) &&
           update->getPointerOperand()->stripPointerCasts() ==
               count.getPointerOperand()->stripPointerCasts();
  };
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, undoes); });
}

// A ticket stands for a piece of work, and the value of a poll is only tested.
bool isOnlyTested(const Slice& dependents) {
  return none_of(drop_begin(dependents), [](const Value* value) {
    return isa<GetElementPtrInst, StoreInst, AtomicRMWInst>(value) ||
           value->getType()->isFPOrFPVectorTy();
  });
}

// As in `while (atomic_inc(next) < end)`, which a work-item can end alone.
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
    if (!dependents.contains(test->getOperand(0))) stays = CmpInst::getSwappedPredicate(stays);
    return rises == (ICmpInst::isLT(stays) || ICmpInst::isLE(stays));
  });
}

class PollFinder {
 public:
  PollFinder(const Loop& loop, PostDominatorTree& postDominators)
      : loop_(loop), postDominators_(postDominators) {}

  std::optional<Poll> examine(const Instruction& access) {
    if (!mayPoll(access) || isRetry(access, loop_)) return std::nullopt;

    const Slice dependents = dependentsOf(access, loop_);
    const bool steersBranch = any_of(dependents, IsaPred<BranchInst, SwitchInst>);
    if (!steersBranch && none_of(dependents, IsaPred<StoreInst>)) return std::nullopt;

    const AtomicRMWInst* count = asCount(access);
    if (count != nullptr && isTicket(*count, dependents)) return std::nullopt;

    const bool isSpin = staysAtOneAddress(access, loop_) && (!steersBranch || decidesExit(access));
    return Poll{&access, steersBranch, isSpin};
  }

 private:
  bool isTicket(const AtomicRMWInst& count, const Slice& dependents) {
    if (!decidesExit(count)) return true;
    if (isUndone(count, loop_)) return false;
    return !staysAtOneAddress(count, loop_) || !isOnlyTested(dependents) ||
           countsTowardsExit(count, dependents, loop_);
  }

  bool decidesExit(const Instruction& access) {
    if (!control_) {
      SmallVector<BasicBlock*> latches;
      loop_.getLoopLatches(latches);
      control_ = sliceControlOf(latches, postDominators_, &loop_);
    }
    return control_->contains(&access);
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
  // The host is called through a pointer.
  const auto* call = dyn_cast<CallInst>(&instruction);
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) || (call && call->isIndirectCall());
}

SmallVector<Poll> findPolls(const Loop& loop, PostDominatorTree& postDominators) {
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
