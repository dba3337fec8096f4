#include "compiler/cpu/analysis/unguarded.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/analysis/shape_analysis.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool mayIgnoreLanes(const Instruction& user, const ShapeAnalysis& shapes) {
  if (isa<SelectInst>(user)) return !shapes.of(user.getOperand(0)).isUniform();
  if (isa<PHINode>(user)) return shapes.isDivergentJoin(user.getParent());
  return isa<FreezeInst>(user) || (isa<CallInst>(user) && !isa<IntrinsicInst>(user));
}

}  // namespace

DenseSet<const Instruction*> findUnguardedValues(const Function& item,
                                                 const ShapeAnalysis& shapes) {
  SmallVector<const Value*> pending;
  for (const BasicBlock& block : item) {
    const bool isMasked = !shapes.isConvergent(&block);
    for (const Instruction& user : block) {
      if (isMasked || mayIgnoreLanes(user, shapes)) append_range(pending, user.operand_values());
      // It is no fault to store poison, and whoever loads it may ignore it.
      if (isa<StoreInst>(user)) pending.push_back(user.getOperand(0));
    }
  }

  DenseSet<const Instruction*> seen;
  DenseSet<const Instruction*> unguarded;
  while (!pending.empty()) {
    const auto* source = dyn_cast<Instruction>(pending.pop_back_val());
    if (source == nullptr || !seen.insert(source).second) continue;
    if (source->mayReadOrWriteMemory() || programUndefinedIfPoison(source)) continue;
    unguarded.insert(source);
    append_range(pending, source->operand_values());
  }
  return unguarded;
}

}  // namespace heddle::compiler
