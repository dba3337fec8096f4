#include "compiler/support/wrapping_indices.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

#include "compiler/support/loop_facts.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr unsigned kUsualWidth = 32;

// Returns the widths of the integers that must not wrap for `value` to be affine in `loop`.
SmallVector<unsigned> widthsToTest(Instruction& value, const Loop& loop,
                                   ScalarEvolution& evolution) {
  if (!evolution.isSCEVable(value.getType())) return {};
  SmallVector<const SCEVPredicate*> tests;
  evolution.convertSCEVToAddRecWithPredicates(evolution.getSCEV(&value), &loop, tests);

  SmallVector<unsigned> widths;
  for (const SCEVPredicate* test : tests) {
    const auto* wrap = dyn_cast<SCEVWrapPredicate>(test);
    if (wrap) widths.push_back(evolution.getTypeSizeInBits(wrap->getExpr()->getType()));
  }
  return widths;
}

SmallVector<Instruction*> valuesToHide(const Loop& loop, ScalarEvolution& evolution) {
  SmallSetVector<unsigned, 2> widths;
  SmallSetVector<Instruction*, 8> unusual;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& value : *block) {
      for (const unsigned width : widthsToTest(value, loop, evolution)) {
        widths.insert(width);
        if (width != kUsualWidth) unusual.insert(&value);
      }
    }
  }
  return widths.size() > 1 ? SmallVector<Instruction*>(unusual.getArrayRef())
                           : SmallVector<Instruction*>();
}

}  // namespace

void hideWrappingIndices(Function& function) {
  if (countLoops(function) > kMaxAnalyzedLoops) return;

  LoopFacts facts(function);
  SmallVector<Instruction*> values;
  for (const Loop* loop : facts.loops.getLoopsInPreorder()) {
    if (loop->isInnermost()) append_range(values, valuesToHide(*loop, facts.evolution));
  }
  for (Instruction* value : values) {
    auto* hidden = new FreezeInst(value, "", *value->getInsertionPointAfterDef());
    value->replaceUsesWithIf(hidden, [&](const Use& use) { return use.getUser() != hidden; });
  }
}

}  // namespace heddle::compiler
