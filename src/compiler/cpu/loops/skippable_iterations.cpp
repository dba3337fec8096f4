#include "compiler/cpu/loops/skippable_iterations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/cpu/analysis/address_motion.h"
#include "compiler/cpu/target/target.h"
#include "compiler/support/budgets.h"
#include "compiler/support/loop_facts.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using StridedLoad = SkippableIterations::StridedLoad;

// LLVM knows where a variable ends, and takes a load that is larger for one of other memory.
bool mayReadVariable(const LoadInst& load) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(load.getPointerOperand(), objects, nullptr, 0);
  return any_of(objects, IsaPred<AllocaInst, GlobalVariable>);
}

class SkippableIterationFinder {
 public:
  SkippableIterationFinder(Loop& loop, LoopFacts& facts, const Tuning& tuning)
      : loop_(loop),
        facts_(facts),
        tuning_(tuning),
        evolution_(facts.evolution),
        header_(*loop.getHeader()),
        latch_(*loop.getLoopLatch()) {}

  std::optional<SkippableIterations> find() {
    if (!findInductions()) return std::nullopt;
    if (&header_ != &latch_ && !followSkipPath(header_, latch_)) return std::nullopt;
    if (!followSkipPath(latch_, header_)) return std::nullopt;

    const bool isSearch = isa<SCEVCouldNotCompute>(evolution_.getBackedgeTakenCount(&loop_));
    const unsigned maxTripCount = facts_.maxTripCount(loop_);
    if (maxTripCount != 0 && maxTripCount < tuning_.searchBatch) return std::nullopt;
    if (found_.loads.empty() && found_.test.size() < tuning_.minComputedTestSize)
      return std::nullopt;
    if (!isSearch && (&header_ == &latch_ || !needsItsOrder())) return std::nullopt;

    const bool isShort = isSearch || (maxTripCount != 0 && maxTripCount < kLongBatch);
    found_.batch = isShort ? tuning_.searchBatch : kLongBatch;
    if (!isSearch) {
      found_.lastReadableIteration = evolution_.getBackedgeTakenCount(&loop_);
    } else if (maxTripCount != 0 && all_of(found_.loads, [&](const StridedLoad& strided) {
                 return facts_.isAlwaysReadable(*strided.load, loop_);
               })) {
      found_.lastReadableIteration = evolution_.getConstantMaxBackedgeTakenCount(&loop_);
    }
    const bool mayReadPastEnd = found_.lastReadableIteration == nullptr;
    if (mayReadPastEnd && any_of(found_.loads, [](const StridedLoad& strided) {
          return mayReadVariable(*strided.load);
        }))
      return std::nullopt;
    return canBeComputedBefore() ? std::optional(std::move(found_)) : std::nullopt;
  }

 private:
  // False unless an idle step leaves all other variables as they were.
  bool findInductions() {
    for (PHINode& variable : header_.phis()) {
      if (const std::optional<InductionVariable> induction =
              InductionVariable::of(variable, loop_)) {
        found_.inductions.insert({&variable, *induction});
        continue;
      }
      const auto* next = dyn_cast<PHINode>(variable.getIncomingValueForBlock(&latch_));
      if (next == nullptr || next->getParent() != &latch_ || &latch_ == &header_) return false;
      const int skipSide = next->getBasicBlockIndex(&header_);
      if (skipSide < 0 || next->getIncomingValue(skipSide) != &variable) return false;
    }
    return true;
  }

  bool followSkipPath(BasicBlock& from, const BasicBlock& to) {
    const auto* branch = dyn_cast<BranchInst>(from.getTerminator());
    if (branch == nullptr || !is_contained(successors(&from), &to)) return false;
    if (any_of(from, std::mem_fn(&Instruction::mayHaveSideEffects))) return false;
    if (branch->isUnconditional()) return true;

    found_.conditions.push_back({branch->getCondition(), branch->getSuccessor(0) == &to});
    return from.size() <= kMaxSearchTestSize && addToTest(*branch->getCondition());
  }

  bool addToTest(Value& value) {
    auto* instruction = dyn_cast<Instruction>(&value);
    if (loop_.isLoopInvariant(&value) || found_.test.contains(instruction)) return true;

    bool isKnownAhead = false;
    if (const auto* variable = dyn_cast<PHINode>(instruction)) {
      isKnownAhead = found_.inductions.contains(variable);
    } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
      isKnownAhead = addLoad(*load);
    } else {
      isKnownAhead =
          isSafeToSpeculativelyExecuteWithVariableReplaced(instruction) &&
          !instruction->mayReadFromMemory() &&
          all_of(instruction->operands(), [&](Value* operand) { return addToTest(*operand); });
    }
    if (isKnownAhead) found_.test.insert(instruction);
    return isKnownAhead;
  }

  bool addLoad(LoadInst& load) {
    // Only what the header reads is sure to be there in every step that begins.
    if (load.getParent() != &header_) return false;
    const auto address = StridedAddress::of(load.getPointerOperand(), loop_, facts_);
    if (!address || std::abs(address->stride) > kCacheLineBytes) return false;
    if (!canReadAhead(load, loop_, facts_)) return false;
    found_.loads.push_back({&load, address->start, address->stride});
    return true;
  }

  // A count may hold a division that only the loop itself guards.
  bool canBeComputedBefore() const {
    const SCEVExpander expander(evolution_, "");
    const auto isSafe = [&](const SCEV* value) {
      return value == nullptr ||
             expander.isSafeToExpandAt(value, loop_.getLoopPreheader()->getTerminator());
    };
    return isSafe(found_.lastReadableIteration) &&
           all_of(found_.loads, [&](const StridedLoad& strided) { return isSafe(strided.start); });
  }

  // If not, LLVM's loop vectorizer may run whole steps at once, which is better.
  bool needsItsOrder() const {
    return !loop_.isInnermost() || found_.inductions.size() < range_size(header_.phis()) ||
           any_of(
               loop_.blocks(),
               [](const BasicBlock* block) {
                 return any_of(*block, std::mem_fn(&Instruction::isAtomic));
               });
  }

  Loop& loop_;
  LoopFacts& facts_;
  const Tuning& tuning_;
  ScalarEvolution& evolution_;
  BasicBlock& header_;
  BasicBlock& latch_;
  SkippableIterations found_;
};

}  // namespace

std::optional<SkippableIterations> findSkippableIterations(Loop& loop, LoopFacts& facts,
                                                           const Tuning& tuning) {
  if (loop.getLoopPreheader() == nullptr || loop.getLoopLatch() == nullptr) return std::nullopt;
  return SkippableIterationFinder(loop, facts, tuning).find();
}

}  // namespace heddle::compiler
