// LLVM 22's loop passes guard their code with run-time checks that no index wraps. But they drop
// the check of a narrow index, such as `(i + 7) % 16`, if there is one for a wider index.
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "compiler/support/wrap.h"

namespace heddle::compiler {

using Implies = bool(const llvm::SCEVWrapPredicate& known, const llvm::SCEVPredicate& wanted,
                     llvm::ScalarEvolution& evolution);

HEDDLE_WRAP(Implies, implies,
            "_ZNK4llvm17SCEVWrapPredicate7impliesEPKNS_13SCEVPredicateERNS_15ScalarEvolutionE");

bool impliesInstead(const llvm::SCEVWrapPredicate& known, const llvm::SCEVPredicate& wanted,
                    llvm::ScalarEvolution& evolution) {
  const auto* other = llvm::dyn_cast<llvm::SCEVWrapPredicate>(&wanted);
  return other != nullptr && other->getExpr()->getType() == known.getExpr()->getType() &&
         implies(known, wanted, evolution);
}

}  // namespace heddle::compiler
