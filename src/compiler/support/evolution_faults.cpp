#include "compiler/support/evolution_faults.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Instructions.h>

#include "compiler/support/fence.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/wrap.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

SmallVector<ICmpInst*> exitTestsOf(const Loop& loop) {
  SmallSetVector<Value*, 8> conditions;
  for (BasicBlock* block : loop.blocks()) {
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch != nullptr && branch->isConditional() && loop.isLoopExiting(block))
      conditions.insert(branch->getCondition());
  }

  SmallVector<ICmpInst*> tests;
  for (std::size_t next = 0; next < conditions.size(); ++next) {
    if (auto* test = dyn_cast<ICmpInst>(conditions[next])) {
      if (test->isRelational()) tests.push_back(test);
    } else if (isa<BinaryOperator, SelectInst>(conditions[next])) {
      conditions.insert_range(cast<User>(conditions[next])->operand_values());
    }
  }
  return tests;
}

bool mayMiscount(const ICmpInst& test, unsigned side, const Loop& loop,
                 ScalarEvolution& evolution) {
  if (!test.getOperand(side)->getType()->isIntegerTy() ||
      test.getOperand(side)->getType()->getIntegerBitWidth() > 64)
    return false;
  const auto* counter = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(test.getOperand(side)));
  if (counter == nullptr || counter->getLoop() != &loop) return false;
  const SCEV* step = counter->getStepRecurrence(evolution);
  if (step->isAllOnesValue() || !evolution.isKnownNegative(step)) return false;

  // Against a bound that moves too, it overlooks that the counter may wrap.
  const SCEV* bound = evolution.getSCEV(test.getOperand(1 - side));
  if (!evolution.isLoopInvariant(bound, &loop))
    return !test.isSigned() || !counter->hasNoSignedWrap();

  // Against another, it adds a step to the distance, and that sum may wrap.
  const unsigned bits = counter->getType()->getIntegerBitWidth();
  const auto wide = [&](const SCEV* value) {
    return evolution.getSignExtendExpr(value, IntegerType::get(test.getContext(), 2 * bits));
  };
  const SCEV* sum = evolution.getMinusSCEV(
      evolution.getMinusSCEV(wide(counter->getStart()), wide(bound)), wide(step));
  return test.isSigned() &&
         evolution.getSignedRangeMax(sum).sge(APInt::getOneBitSet(2 * bits, bits));
}

}  // namespace

// Loop passes guard their code with run-time checks that no index wraps. But they drop the check of
// a narrow index, such as `(i + 7) % 16`, if there is one for a wider index.
using Implies = bool(const SCEVWrapPredicate& known, const SCEVPredicate& wanted,
                     ScalarEvolution& evolution);

HEDDLE_WRAP(Implies, implies,
            "_ZNK4llvm17SCEVWrapPredicate7impliesEPKNS_13SCEVPredicateERNS_15ScalarEvolutionE");

bool impliesInstead(const SCEVWrapPredicate& known, const SCEVPredicate& wanted,
                    ScalarEvolution& evolution) {
  const auto* other = dyn_cast<SCEVWrapPredicate>(&wanted);
  return other != nullptr && other->getExpr()->getType() == known.getExpr()->getType() &&
         implies(known, wanted, evolution);
}

void hideFallingCounters(Function& function) {
  const std::size_t loops = countLoops(function);
  if (loops == 0 || loops > kMaxAnalyzedLoops) return;

  SmallSetVector<Use*, 4> counters;
  for (LoopFacts facts(function); const Loop* loop : facts.loops.getLoopsInPreorder()) {
    for (ICmpInst* test : exitTestsOf(*loop)) {
      for (Use& side : test->operands()) {
        if (mayMiscount(*test, side.getOperandNo(), *loop, facts.evolution)) counters.insert(&side);
      }
    }
  }
  for (Use* counter : counters) {
    fence(*counter);
  }
}

}  // namespace heddle::compiler
