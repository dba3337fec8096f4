#include "compiler/lowering/waiting.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/lowering/address_space.h"
#include "compiler/lowering/loop_facts.h"
#include "compiler/lowering/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Seldom enough to cost nothing in a loop that only seems to wait.
constexpr unsigned kStepsPerYield = 64;

// Taking a ticket or adding to a sum succeeds whatever the others do. Anything else may be a poll.
bool mayPoll(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    const auto* constant = dyn_cast<ConstantInt>(update->getValOperand());
    return update->getOperation() != AtomicRMWInst::Add || (constant && constant->isZero());
  }
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    return !load->isSimple() && load->getPointerAddressSpace() != kPrivateSpace;
  }
  // The host is called through a pointer.
  const auto* call = dyn_cast<CallInst>(&instruction);
  return isa<AtomicCmpXchgInst>(instruction) || (call && call->isIndirectCall());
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

bool isWaitingLoop(const Loop& loop) {
  bool polls = false;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      if (primitiveOf(instruction) == Primitive::Barrier) return false;
      // A retry with the value just seen: some lane wins each round.
      const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
      if (exchange && !loop.isLoopInvariant(exchange->getCompareOperand())) continue;
      if (!mayPoll(instruction)) continue;

      SmallSetVector<const Value*, 16> dependents;
      dependents.insert(&instruction);
      for (std::size_t next = 0; next < dependents.size(); ++next) {
        for (const User* user : dependents[next]->users()) {
          if (!loop.contains(cast<Instruction>(user))) continue;
          if (decidesOnRetry(*user, instruction)) continue;
          polls |= isa<BranchInst, SwitchInst>(user);
          dependents.insert(user);
        }
      }
    }
  }
  return polls;
}

void callBefore(Instruction& place, StringRef name) {
  IRBuilder<> builder(&place);
  FunctionCallee callee = place.getModule()->getOrInsertFunction(name, builder.getVoidTy());
  cast<Function>(callee.getCallee())->setConvergent();
  builder.CreateCall(callee)->setDoesNotThrow();
}

// Returns what is true now and then in the loop's header.
Instruction* countSteps(const Loop& loop) {
  BasicBlock* header = loop.getHeader();
  IRBuilder<> builder(header, header->getFirstNonPHIIt());
  PHINode* steps = builder.CreatePHI(builder.getInt32Ty(), 2);
  Value* next = builder.CreateAdd(steps, builder.getInt32(1));
  for (BasicBlock* from : predecessors(header)) {
    steps->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
  }
  return cast<Instruction>(builder.CreateIsNull(builder.CreateAnd(next, kStepsPerYield - 1)));
}

// A condition in each loop that needs a yield.
SmallVector<Instruction*> placeYields(Function& kernel) {
  if (none_of(instructions(kernel), mayPoll)) return {};

  LoopFacts facts(kernel);
  SmallPtrSet<const Loop*, 4> retries;
  for (const Instruction* mark : callsTo(Primitive::Retry, kernel)) {
    retries.insert(facts.loops.getLoopFor(mark->getParent()));
  }

  auto loops = facts.loops.getLoopsInPreorder();
  erase_if(loops, [&](const Loop* loop) {
    return retries.contains(loop) || !isWaitingLoop(*loop) || facts.isBounded(*loop);
  });
  return map_to_vector(loops, [](const Loop* loop) { return countSteps(*loop); });
}

}  // namespace

bool waitsForOthers(Function& function) {
  if (none_of(instructions(function), mayPoll)) return false;

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  return any_of(loops.getLoopsInPreorder(), [](const Loop* loop) { return isWaitingLoop(*loop); });
}

void addYields(Function& kernel) {
  const SmallVector<Instruction*> conditions = placeYields(kernel);
  MDNode* seldom = MDBuilder(kernel.getContext()).createBranchWeights(1, kStepsPerYield);
  for (Instruction* isDue : conditions) {
    callBefore(*SplitBlockAndInsertIfThen(isDue, isDue->getNextNode(), false, seldom),
               "__heddle_yield");
  }

  for (Instruction* mark : callsTo(Primitive::LineUp, kernel)) {
    if (!conditions.empty()) callBefore(*mark, "__heddle_barrier");
    mark->eraseFromParent();
  }
  for (Instruction* mark : callsTo(Primitive::Retry, kernel)) {
    mark->eraseFromParent();
  }
}

}  // namespace heddle::compiler
