#include "compiler/cpu/item/retries.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/item/loop_values.h"
#include "compiler/support/slicing.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

const Value* withoutBitCasts(const Value* value) {
  const auto* cast = dyn_cast<BitCastInst>(value);
  return cast ? withoutBitCasts(cast->getOperand(0)) : value;
}

// Whether `condition` has the value `truth` only if the exchange has succeeded.
bool meansSuccess(const Value& condition, bool truth, const AtomicCmpXchgInst& exchange) {
  const auto isResult = [&](const Value* value) {
    const auto* part = dyn_cast<ExtractValueInst>(withoutBitCasts(value));
    return part != nullptr && part->getAggregateOperand() == &exchange;
  };
  const auto* test = dyn_cast<ICmpInst>(&condition);
  if (test == nullptr) return truth && isResult(&condition);
  return test->getPredicate() == (truth ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE) &&
         any_of(test->operand_values(), isResult) &&
         is_contained(test->operand_values(), exchange.getCompareOperand());
}

// Whether only a success leads from one block to the other.
bool followsSuccess(const BasicBlock& from, const BasicBlock& to,
                    const AtomicCmpXchgInst& exchange) {
  const auto* branch = dyn_cast<BranchInst>(from.getTerminator());
  if (branch == nullptr) return false;
  if (branch->isConditional())
    return meansSuccess(*branch->getCondition(), branch->getSuccessor(0) == &to, exchange);
  const BasicBlock* before = from.getSinglePredecessor();
  return before != nullptr && followsSuccess(*before, from, exchange);
}

// If in each iteration `exchange` expects just the value that was last read from its address,
// returns the values that carry it from that read. Otherwise returns an empty slice.
Slice sightingsFor(const AtomicCmpXchgInst& exchange, const Loop& loop) {
  // Only a success may leave the expected value as it was.
  const auto isStale = [&](const Value* value) {
    return isCarriedBy(loop, *withoutBitCasts(value));
  };
  Slice seen;
  seen.insert(exchange.getCompareOperand());
  bool isRead = false;
  for (std::size_t next = 0; next < seen.size(); ++next) {
    if (loop.isLoopInvariant(seen[next])) return {};
    const auto& value = cast<Instruction>(*seen[next]);
    if (const auto* phi = dyn_cast<PHINode>(&value)) {
      for (const Use& input : phi->incoming_values()) {
        const BasicBlock* from = phi->getIncomingBlock(input);
        if (!loop.contains(from)) continue;
        if (isStale(input) && !followsSuccess(*from, *phi->getParent(), exchange)) return {};
        seen.insert(input);
      }
    } else if (isa<SelectInst>(value)) {
      for (const Use& arm : drop_begin(value.operands())) {
        if (isStale(arm) && !meansSuccess(*value.getOperand(0), arm.getOperandNo() == 1, exchange))
          return {};
        seen.insert(arm);
      }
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
    for (const User* user : readersOf(value, &exchange, loop)) {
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

bool hasBitsOf(const Value* value, const Value& seen) {
  return value == &seen || withoutBitCasts(value) == &seen;
}

bool expects(const Value* value, const Value& seen) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(value);
  return exchange && hasBitsOf(exchange->getCompareOperand(), seen);
}

}  // namespace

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

bool decidesOnRetry(const User& user, const Value& seen) {
  const auto compares = [&](unsigned side) {
    const auto* found = dyn_cast<ExtractValueInst>(user.getOperand(side));
    return found && expects(found->getAggregateOperand(), seen) &&
           hasBitsOf(user.getOperand(1 - side), seen);
  };
  return expects(&user, seen) || (isa<ICmpInst>(user) && (compares(0) || compares(1)));
}

}  // namespace heddle::compiler
