// Corrects the conclusions that LLVM 22's ScalarEvolution gets wrong.
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/DerivedTypes.h>

#include "compiler/support/wrap.h"

namespace heddle::compiler {

using namespace llvm;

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

// These tell how often a loop goes on while `counter` is less, or greater, than `bound`.
using Limit = ScalarEvolution::ExitLimit;
using Count = Limit(ScalarEvolution& evolution, const SCEV* counter, const SCEV* bound,
                    const Loop* loop, bool isSigned, bool isOnlyExit, bool mayAssume);

HEDDLE_WRAP(Count, countUp,
            "_ZN4llvm15ScalarEvolution16howManyLessThansEPKNS_4SCEVES3_PKNS_4LoopEbbb");
HEDDLE_WRAP(Count, countDown,
            "_ZN4llvm15ScalarEvolution19howManyGreaterThansEPKNS_4SCEVES3_PKNS_4LoopEbbb");

// LLVM overlooks that a bound which falls by more than 1 may wrap.
Limit countUpInstead(ScalarEvolution& evolution, const SCEV* counter, const SCEV* bound,
                     const Loop* loop, bool isSigned, bool isOnlyExit, bool mayAssume) {
  const auto* moving = dyn_cast<SCEVAddRecExpr>(bound);
  if (moving != nullptr && moving->getLoop() == loop &&
      !moving->getStepRecurrence(evolution)->isAllOnesValue() &&
      !(isSigned && moving->hasNoSignedWrap()))
    return evolution.getCouldNotCompute();
  return countUp(evolution, counter, bound, loop, isSigned, isOnlyExit, mayAssume);
}

// To round up, LLVM adds a step to the distance, and that sum may wrap.
Limit countDownInstead(ScalarEvolution& evolution, const SCEV* counter, const SCEV* bound,
                       const Loop* loop, bool isSigned, bool isOnlyExit, bool mayAssume) {
  Limit limit = countDown(evolution, counter, bound, loop, isSigned, isOnlyExit, mayAssume);
  const auto* falling = dyn_cast<SCEVAddRecExpr>(counter);
  if (!limit.hasFullInfo() || !isSigned || falling == nullptr || !counter->getType()->isIntegerTy())
    return limit;

  const SCEV* start = falling->getStart();
  const SCEV* step = evolution.getNegativeSCEV(falling->getStepRecurrence(evolution));
  const APInt highest = evolution.getSignedRangeMax(start);
  const APInt longest = highest - APIntOps::smin(highest, evolution.getSignedRangeMin(bound));
  if (longest.ule(-evolution.getUnsignedRangeMax(step))) return limit;

  const SCEV* count = evolution.getUDivCeilSCEV(
      evolution.getMinusSCEV(start, evolution.getSMinExpr(start, bound)), step);
  return {count, evolution.getConstant(evolution.getUnsignedRangeMax(count)), count, false,
          limit.Predicates};
}

}  // namespace heddle::compiler
