#include "compiler/cpu/loops/partition.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/cpu/analysis/address_motion.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// A longer chain from an induction variable costs more to repeat than to load from a buffer.
constexpr unsigned kMaxRepeatedDepth = 5;

bool isFork(const Instruction& instruction) {
  return instruction.isTerminator() && instruction.getNumSuccessors() > 1;
}

class Partitioner {
 public:
  // Without `postDominators` no branch runs ahead, so the partition is speculative.
  Partitioner(Loop& loop, LoopFacts& facts, const PostDominatorTree* postDominators)
      : loop_(loop), facts_(facts), postDominators_(postDominators) {
    LoopBlocksRPO blocks(&loop);
    blocks.perform(&facts.loops);
    for (BasicBlock* block : blocks) {
      for (Instruction& instruction : *block) {
        const bool isWork =
            !instruction.isTerminator() || (isFork(instruction) && block != loop.getLoopLatch());
        if (isWork) work_.insert(&instruction);
      }
    }
  }

  LoopPartition partitionLoop() {
    for (PHINode& variable : loop_.getHeader()->phis()) {
      if (const auto induction = InductionVariable::of(variable, loop_))
        found_.inductions.insert({&variable, *induction});
    }
    findOrdered();
    divideTheRest();
    if (!isSpeculative()) findResults();
    return std::move(found_);
  }

 private:
  bool isSpeculative() const { return postDominators_ == nullptr; }

  // The outermost of the loops within this one that holds `block`.
  const Loop* innerLoopOf(const BasicBlock* block) const {
    const auto holds = [&](const Loop* inner) { return inner->contains(block); };
    const auto found = find_if(loop_, holds);
    return found == loop_.end() ? nullptr : *found;
  }

  BasicBlock* joinOf(const BasicBlock* fork) const {
    return (*postDominators_)[fork]->getIDom()->getBlock();
  }

  // What runs or not as `fork` decides, and the phis that tell which way it went.
  SmallVector<Instruction*> decidedBy(BasicBlock* fork) const {
    BasicBlock* join = joinOf(fork);
    SmallVector<Instruction*> decided(make_pointer_range(join->phis()));
    df_iterator_default_set<BasicBlock*> seen;
    seen.insert(join);
    for (BasicBlock* side : successors(fork)) {
      for (BasicBlock* block : depth_first_ext(side, seen)) {
        append_range(decided, make_pointer_range(*block));
      }
    }
    return decided;
  }

  bool canSpeculate(Instruction& instruction) const {
    // Only what the header reads is sure to be there in every iteration that begins.
    const bool isInHeader = instruction.getParent() == loop_.getHeader();
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      return isInHeader && StridedAddress::of(load->getPointerOperand(), loop_, facts_);
    if (isa<PHINode>(instruction)) return isInHeader;
    return isSafeToSpeculativelyExecuteWithVariableReplaced(&instruction);
  }

  bool isOrderedByItself(Instruction& instruction) const {
    if (isSpeculative() && !canSpeculate(instruction)) return true;
    if (auto* load = dyn_cast<LoadInst>(&instruction)) return !canReadAhead(*load, loop_, facts_);
    if (auto* variable = dyn_cast<PHINode>(&instruction))
      return variable->getParent() == loop_.getHeader() && !found_.inductions.contains(variable);
    if (instruction.isTerminator()) {
      const Loop* inner = innerLoopOf(instruction.getParent());
      return inner != nullptr && inner->getUniqueExitBlock() == nullptr;
    }
    return instruction.mayReadFromMemory() || instruction.mayHaveSideEffects() ||
           isa<AllocaInst>(instruction) || primitiveOf(instruction) != Primitive::None;
  }

  void markOrdered(Value* value) {
    auto* instruction = cast<Instruction>(value);
    if (work_.contains(instruction)) found_.ordered.insert(instruction);
  }

  void markInnerLoopOf(const BasicBlock* block) {
    const Loop* inner = innerLoopOf(block);
    if (inner == nullptr || !orderedLoops_.insert(inner).second) return;
    for (BasicBlock* member : inner->blocks()) {
      for (Instruction& instruction : *member) {
        markOrdered(&instruction);
      }
    }
  }

  void findOrdered() {
    for (Instruction* instruction : work_) {
      if (isOrderedByItself(*instruction)) markOrdered(instruction);
    }

    // The set grows on the way.
    const auto mark = [&](Value* value) { markOrdered(value); };
    for (std::size_t next = 0; next < found_.ordered.size();) {
      Instruction* instruction = found_.ordered[next++];
      for_each(instruction->users(), mark);
      if (isFork(*instruction) && !isSpeculative())
        for_each(decidedBy(instruction->getParent()), mark);

      markInnerLoopOf(instruction->getParent());
      if (const auto* choice = dyn_cast<PHINode>(instruction)) {
        for_each(choice->blocks(), [&](const BasicBlock* from) { markInnerLoopOf(from); });
      }
    }
  }

  // How far `instruction` is from the induction variables, if it is cheap to compute from them
  // alone.
  std::optional<unsigned> depthOf(Instruction& instruction) const {
    if (found_.inductions.contains(dyn_cast<PHINode>(&instruction))) return 0;
    const bool isCheap = isa<GetElementPtrInst, CastInst, BinaryOperator>(instruction) &&
                         instruction.getType()->isIntOrPtrTy() && !instruction.isIntDivRem();
    if (!isCheap || innerLoopOf(instruction.getParent()) != nullptr) return std::nullopt;

    unsigned depth = 0;
    for (const Value* operand : instruction.operand_values()) {
      if (loop_.isLoopInvariant(operand)) continue;
      depth = std::max(depth, depths_.lookup_or(operand, kMaxRepeatedDepth) + 1);
    }
    return depth <= kMaxRepeatedDepth ? std::optional(depth) : std::nullopt;
  }

  void divideTheRest() {
    for (Instruction* instruction : work_) {
      if (found_.ordered.contains(instruction)) continue;
      const std::optional<unsigned> depth = depthOf(*instruction);
      if (depth) depths_[instruction] = *depth;
      (depth ? found_.repeated : found_.ahead).insert(instruction);
    }
  }

  void findResults() {
    const auto isOrdered = [&](Instruction* other) { return found_.ordered.contains(other); };
    const auto need = [&](Value* value) {
      auto* instruction = dyn_cast<Instruction>(value);
      if (found_.ahead.contains(instruction)) found_.results.insert(instruction);
    };

    for (Instruction* instruction : work_) {
      BasicBlock* block = instruction->getParent();
      if (isOrdered(instruction)) {
        for_each(instruction->operand_values(), need);
        if (isFork(*instruction)) found_.shortcutsAhead[block] = joinOf(block);
      } else if (isFork(*instruction) && any_of(decidedBy(block), isOrdered)) {
        need(instruction->getOperand(0));
      } else if (isFork(*instruction)) {
        found_.shortcutsInOrder[block] = joinOf(block);
      }
    }
    for (PHINode& last : loop_.getExitBlock()->phis()) {
      for_each(last.operand_values(), need);
    }
  }

  const Loop& loop_;
  LoopFacts& facts_;
  const PostDominatorTree* postDominators_;
  // Operands come before their users, except along the back edges of inner loops.
  SetVector<Instruction*> work_;
  DenseSet<const Loop*> orderedLoops_;
  DenseMap<const Value*, unsigned> depths_;
  LoopPartition found_;
};

}  // namespace

LoopPartition partitionLoop(Loop& loop, LoopFacts& facts, const PostDominatorTree& postDominators) {
  return Partitioner(loop, facts, &postDominators).partitionLoop();
}

LoopPartition partitionLoopSpeculatively(Loop& loop, LoopFacts& facts) {
  return Partitioner(loop, facts, nullptr).partitionLoop();
}

}  // namespace heddle::compiler
