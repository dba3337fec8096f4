#include "compiler/cpu/item/polls.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lowering/real_calls.h"
#include "compiler/support/address_space.h"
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

bool isCarriedBy(const Loop& loop, const Value& value) {
  return isa<PHINode>(value) && cast<PHINode>(value).getParent() == loop.getHeader();
}

bool staysAtOneAddress(const Instruction& access, const Loop& loop) {
  const auto location = MemoryLocation::getOrNone(&access);
  return location && none_of(sourcesOf(*location->Ptr, loop), [&](const Value* source) {
           return isCarriedBy(loop, *source) || isa<AtomicRMWInst>(source);
         });
}

// Whether two values are the same expression, such as two copies of `&sums[bins[i]]` that CSE has
// not merged yet.
bool isSameComputation(const Value* first, const Value* second, unsigned depth = 0) {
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

// If in each iteration `exchange` expects just the value that was last read from its address,
// returns the values that carry it from that read. Otherwise returns an empty slice.
Slice sightingsFor(const AtomicCmpXchgInst& exchange, const Loop& loop) {
  Slice seen;
  seen.insert(exchange.getCompareOperand());
  bool isRead = false;
  for (std::size_t next = 0; next < seen.size(); ++next) {
    if (loop.isLoopInvariant(seen[next])) return {};
    const auto& value = cast<Instruction>(*seen[next]);
    if (const auto* phi = dyn_cast<PHINode>(&value)) {
      for (const Use& input : phi->incoming_values()) {
        if (loop.contains(phi->getIncomingBlock(input))) seen.insert(input);
      }
    } else if (isa<SelectInst>(value)) {
      seen.insert_range(drop_begin(value.operand_values()));
    } else if (isa<BitCastInst, FreezeInst, ExtractValueInst>(value)) {
      seen.insert(value.getOperand(0));
    } else {
      const auto location = MemoryLocation::getOrNone(&value);
      if (!location || !isSameComputation(location->Ptr, exchange.getPointerOperand())) return {};
      isRead = true;
    }
  }
  return isRead ? seen : Slice();
}

bool mayOverlap(const Value& first, const Value& second) {
  const Value* one = getUnderlyingObject(&first, 0);
  const Value* other = getUnderlyingObject(&second, 0);
  const auto isRoot = IsaPred<AllocaInst, GlobalVariable, Argument>;
  if (one == other || !isRoot(one) || !isRoot(other)) return true;
  // Two arguments may be the same buffer.
  return isa<Argument>(one) && isa<Argument>(other) && one->getType() == other->getType();
}

// Returns the users of `value`, and what may read back in the loop anything that it writes. `value`
// is `poll` or computed from it.
SmallVector<const User*> readersOf(const Value& value, const Instruction& poll, const Loop& loop) {
  SmallVector<const User*> readers(value.users());
  const Value* written = nullptr;
  if (isa<StoreInst>(value) || (isa<AtomicRMWInst, AtomicCmpXchgInst>(value) && &value != &poll))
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

const Value* withoutBitCasts(const Value* value) {
  const auto* cast = dyn_cast<BitCastInst>(value);
  return cast ? withoutBitCasts(cast->getOperand(0)) : value;
}

// What a loop does once its compare-and-swap has succeeded.
enum class OnSuccess : std::uint8_t { Leaves, Repeats, Unknown };

// With what an atomic maximum or minimum may compare the value that it read: with nothing, with the
// value that it writes, or also with one of which that is a choice.
enum class Bounds : std::uint8_t { None, Written, Chosen };

// Whether `value` is a choice of `bound`, such as `max(old, bound)`.
bool chooses(const Value* value, const Value* bound) {
  return !isa<Constant>(bound) && isa<SelectInst, PHINode, IntrinsicInst>(value) &&
         is_contained(cast<User>(value)->operand_values(), bound);
}

// Whether `user` is one of the two tests that wait for nothing: whether the exchange found what it
// expected, and whether an atomic maximum or minimum still has to write its own operand.
bool isTestOfRetry(const User& user, const AtomicCmpXchgInst& exchange, const Slice& seen,
                   const Loop& loop, Bounds bounds) {
  const auto* test = dyn_cast<CmpInst>(&user);
  if (test == nullptr) return false;

  const auto wasRead = [&](const Value* value) {
    const auto* found = dyn_cast<ExtractValueInst>(withoutBitCasts(value));
    return seen.contains(withoutBitCasts(value)) ||
           (found && found->getAggregateOperand() == &exchange);
  };
  const auto isWritten = [&](const Value* value) {
    const Value* written = withoutBitCasts(exchange.getNewValOperand());
    const Value* bound = withoutBitCasts(value);
    return bounds != Bounds::None && loop.isLoopInvariant(value) &&
           (written == bound || (bounds == Bounds::Chosen && chooses(written, bound)));
  };
  return CmpInst::isEquality(test->getPredicate())
             ? all_of(test->operand_values(), wasRead)
             : any_of(test->operand_values(), wasRead) && any_of(test->operand_values(), isWritten);
}

// Whether the value that was read can keep the loop going in any other way, as a lock's does.
bool awaitsCondition(const AtomicCmpXchgInst& exchange, const Slice& seen, const Loop& loop,
                     Bounds bounds, const PostDominatorTree& postDominators) {
  Slice derived;
  for (const User* user : exchange.users()) {
    if (user->getType() == exchange.getCompareOperand()->getType()) derived.insert(user);
  }
  for (const Value* value : seen) {
    if (value != &exchange) derived.insert(value);
  }

  for (std::size_t next = 0; next < derived.size(); ++next) {
    const auto& value = cast<Instruction>(*derived[next]);
    if (value.isTerminator()) {
      // A branch that reaches the exchange on all sides only chooses values on the way.
      if (!postDominators.dominates(exchange.getParent(), value.getParent()) ||
          value.getParent() == exchange.getParent())
        return true;
      for (const BasicBlock* block : loop.blocks()) {
        if (block != loop.getHeader() && postDominators.dominates(exchange.getParent(), block))
          derived.insert_range(make_pointer_range(block->phis()));
      }
    }
    for (const User* user : readersOf(value, exchange, loop)) {
      if (user != &exchange && loop.contains(cast<Instruction>(user)) &&
          !isTestOfRetry(*user, exchange, seen, loop, bounds))
        derived.insert(user);
    }
  }
  return false;
}

// Folds what follows from a success, along the path that this decides. It takes the value that was
// read to equal `bounds`.
OnSuccess followSuccess(const AtomicCmpXchgInst& exchange, const Slice& seen, const Loop& loop,
                        Bounds bounds) {
  DenseMap<const Value*, Value*> known;
  const auto valueOf = [&](Value* value) { return known.lookup_or(value, value); };
  const BasicBlock* before = nullptr;
  for (const BasicBlock* block = exchange.getParent(); !known.contains(block);) {
    known[block] = nullptr;
    for (const Instruction& instruction : *block) {
      const auto* flag = dyn_cast<ExtractValueInst>(&instruction);
      const auto* test = dyn_cast<CmpInst>(&instruction);
      Value* value = nullptr;
      if (flag && flag->getAggregateOperand() == &exchange && flag->getIndices()[0] == 1) {
        value = ConstantInt::getTrue(flag->getType());
      } else if (test && isTestOfRetry(*test, exchange, seen, loop, bounds)) {
        const CmpInst::Predicate predicate =
            test->isFPPredicate() ? test->getUnorderedPredicate() : test->getPredicate();
        value = ConstantInt::getBool(test->getType(), CmpInst::isTrueWhenEqual(predicate));
      } else if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
        if (before != nullptr) value = valueOf(phi->getIncomingValueForBlock(before));
      } else if (isa<CastInst, CmpInst, BinaryOperator, SelectInst>(instruction)) {
        auto& copy = const_cast<Instruction&>(instruction);
        value = simplifyInstructionWithOperands(
            &copy, map_to_vector(copy.operand_values(), valueOf), copy.getDataLayout());
      }
      if (isa_and_present<Constant>(value)) known[&instruction] = value;
    }

    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr) return OnSuccess::Unknown;
    const auto* way =
        branch->isConditional() ? dyn_cast<ConstantInt>(valueOf(branch->getCondition())) : nullptr;
    if (branch->isConditional() && way == nullptr) return OnSuccess::Unknown;
    before = std::exchange(block, branch->getSuccessor(way != nullptr && way->isZero() ? 1 : 0));
    if (loop.isLoopExiting(before))
      return loop.contains(block) ? OnSuccess::Repeats : OnSuccess::Leaves;
  }
  return OnSuccess::Repeats;
}

// Whether `access` is a lock-free retry: a compare-and-swap that tries to change the value which
// was just read, so that some work-item succeeds in each round.
bool isRetry(const Instruction& access, const Loop& loop, const PostDominatorTree& postDominators) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access);
  if (exchange == nullptr || exchange->getCompareOperand() == exchange->getNewValOperand()) {
    return false;
  }
  const auto inner = find_if(loop, [&](const Loop* nested) { return nested->contains(exchange); });
  if (inner != loop.end()) return isRetry(access, **inner, postDominators);

  const Slice seen = sightingsFor(*exchange, loop);
  if (seen.empty()) return false;
  const OnSuccess onSuccess = followSuccess(*exchange, seen, loop, Bounds::None);
  if (onSuccess == OnSuccess::Repeats) return false;

  // A loop that may go on after a success must end once it reads what it has written.
  Bounds bounds = Bounds::Chosen;
  if (onSuccess == OnSuccess::Unknown) {
    const bool endsAtBound =
        followSuccess(*exchange, seen, loop, Bounds::Written) == OnSuccess::Leaves;
    bounds = endsAtBound ? Bounds::Written : Bounds::None;
  }
  return !awaitsCondition(*exchange, seen, loop, bounds, postDominators);
}

bool hasBitsOf(const Value* value, const Value& seen) {
  return value == &seen || withoutBitCasts(value) == &seen;
}

bool expects(const Value* value, const Value& seen) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(value);
  return exchange && hasBitsOf(exchange->getCompareOperand(), seen);
}

// Whether `user` is a compare-and-swap that expects `seen`, or the test of whether it succeeded.
bool decidesOnRetry(const User& user, const Value& seen) {
  const auto compares = [&](unsigned side) {
    const auto* found = dyn_cast<ExtractValueInst>(user.getOperand(side));
    return found && expects(found->getAggregateOperand(), seen) &&
           hasBitsOf(user.getOperand(1 - side), seen);
  };
  return expects(&user, seen) || (isa<ICmpInst>(user) && (compares(0) || compares(1)));
}

// Returns `access`, followed by all that the loop computes from it.
Slice dependentsOf(const Instruction& access, const Loop& loop) {
  Slice dependents;
  dependents.insert(&access);
  for (std::size_t next = 0; next < dependents.size(); ++next) {
    for (const User* user : readersOf(*dependents[next], access, loop)) {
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
             any_of(readersOf(write, write, loop),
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
