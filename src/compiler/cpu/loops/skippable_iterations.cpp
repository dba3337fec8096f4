#include "compiler/cpu/loops/skippable_iterations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/support/loop_facts.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using Walk = IdleSteps::Walk;

// Each batch costs a mispredicted branch, but a search wastes what lies past its end.
constexpr unsigned kShortBatch = 16;
// Past this, each step reads a cache line of its own.
constexpr std::int64_t kMaxStride = 64;
// A test that reads nothing and is shorter than this is likely about the counter, and predictable.
constexpr std::size_t kShortestComputedTest = 16;
constexpr std::size_t kLongestTest = 2000;

// LLVM knows where a variable ends, and takes a load that is larger for one of other memory.
bool mayReadVariable(const LoadInst& load) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(load.getPointerOperand(), objects, nullptr, 0);
  return any_of(objects, IsaPred<AllocaInst, GlobalVariable>);
}

class IdleStepFinder {
 public:
  IdleStepFinder(Loop& loop, LoopFacts& facts)
      : loop_(loop),
        facts_(facts),
        evolution_(facts.evolution),
        header_(*loop.getHeader()),
        latch_(*loop.getLoopLatch()) {}

  std::optional<IdleSteps> find() {
    if (!findCounters()) return std::nullopt;
    if (&header_ != &latch_ && !followIdlePath(header_, latch_)) return std::nullopt;
    if (!followIdlePath(latch_, header_)) return std::nullopt;

    const bool isSearch = isa<SCEVCouldNotCompute>(evolution_.getBackedgeTakenCount(&loop_));
    const unsigned mostSteps = facts_.mostSteps(loop_);
    if (mostSteps != 0 && mostSteps < kShortBatch) return std::nullopt;
    if (found_.walks.empty() && found_.test.size() < kShortestComputedTest) return std::nullopt;
    if (!isSearch && (&header_ == &latch_ || !needsItsOrder())) return std::nullopt;

    const bool isShort = isSearch || (mostSteps != 0 && mostSteps < kLongBatch);
    found_.batch = isShort ? kShortBatch : kLongBatch;
    if (!isSearch) {
      found_.lastReadableStep = evolution_.getBackedgeTakenCount(&loop_);
    } else if (mostSteps != 0 && all_of(found_.walks, [&](const Walk& walk) {
                 return facts_.isAlwaysReadable(*walk.load, loop_);
               })) {
      found_.lastReadableStep = evolution_.getConstantMaxBackedgeTakenCount(&loop_);
    }
    const bool mayReadPastEnd = found_.lastReadableStep == nullptr;
    if (mayReadPastEnd &&
        any_of(found_.walks, [](const Walk& walk) { return mayReadVariable(*walk.load); }))
      return std::nullopt;
    return canBeComputedBefore() ? std::optional(std::move(found_)) : std::nullopt;
  }

 private:
  // False unless an idle step leaves all other variables as they were.
  bool findCounters() {
    for (PHINode& variable : header_.phis()) {
      if (const std::optional<Counter> counter = Counter::of(variable, loop_)) {
        found_.counters.insert({&variable, *counter});
        continue;
      }
      const auto* next = dyn_cast<PHINode>(variable.getIncomingValueForBlock(&latch_));
      if (next == nullptr || next->getParent() != &latch_ || &latch_ == &header_) return false;
      const int idleSide = next->getBasicBlockIndex(&header_);
      if (idleSide < 0 || next->getIncomingValue(idleSide) != &variable) return false;
    }
    return true;
  }

  bool followIdlePath(BasicBlock& from, const BasicBlock& to) {
    const auto* branch = dyn_cast<BranchInst>(from.getTerminator());
    if (branch == nullptr || !is_contained(successors(&from), &to)) return false;
    if (any_of(from, std::mem_fn(&Instruction::mayHaveSideEffects))) return false;
    if (branch->isUnconditional()) return true;

    found_.conditions.push_back({branch->getCondition(), branch->getSuccessor(0) == &to});
    return from.size() <= kLongestTest && addToTest(*branch->getCondition());
  }

  bool addToTest(Value& value) {
    auto* instruction = dyn_cast<Instruction>(&value);
    if (loop_.isLoopInvariant(&value) || found_.test.contains(instruction)) return true;

    bool isKnownAhead = false;
    if (const auto* variable = dyn_cast<PHINode>(instruction)) {
      isKnownAhead = found_.counters.contains(variable);
    } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
      isKnownAhead = addWalk(*load);
    } else {
      isKnownAhead =
          isSafeToSpeculativelyExecuteWithVariableReplaced(instruction) &&
          !instruction->mayReadFromMemory() &&
          all_of(instruction->operands(), [&](Value* operand) { return addToTest(*operand); });
    }
    if (isKnownAhead) found_.test.insert(instruction);
    return isKnownAhead;
  }

  bool addWalk(LoadInst& load) {
    // Only what the header reads is sure to be there in every step that begins.
    if (load.getParent() != &header_) return false;
    const auto address = EvenAddress::of(load.getPointerOperand(), loop_, facts_);
    if (!address || std::abs(address->stride) > kMaxStride) return false;
    if (!canReadAhead(load, loop_, facts_)) return false;
    found_.walks.push_back({&load, address->start, address->stride});
    return true;
  }

  // A count may hold a division that only the loop itself guards.
  bool canBeComputedBefore() const {
    const SCEVExpander expander(evolution_, "");
    const auto isSafe = [&](const SCEV* value) {
      return value == nullptr ||
             expander.isSafeToExpandAt(value, loop_.getLoopPreheader()->getTerminator());
    };
    return isSafe(found_.lastReadableStep) &&
           all_of(found_.walks, [&](const Walk& walk) { return isSafe(walk.start); });
  }

  // If not, LLVM's loop vectorizer may run whole steps at once, which is better.
  bool needsItsOrder() const {
    return !loop_.isInnermost() || found_.counters.size() < range_size(header_.phis()) ||
           any_of(
               loop_.blocks(),
               [](const BasicBlock* block) {
                 return any_of(*block, std::mem_fn(&Instruction::isAtomic));
               });
  }

  Loop& loop_;
  LoopFacts& facts_;
  ScalarEvolution& evolution_;
  BasicBlock& header_;
  BasicBlock& latch_;
  IdleSteps found_;
};

}  // namespace

std::optional<IdleSteps> findIdleSteps(Loop& loop, LoopFacts& facts) {
  if (loop.getLoopPreheader() == nullptr || loop.getLoopLatch() == nullptr) return std::nullopt;
  return IdleStepFinder(loop, facts).find();
}

}  // namespace heddle::compiler
