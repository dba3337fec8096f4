#include "compiler/support/wrapping_indices.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

#include "compiler/support/loop_facts.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr unsigned kUsualWidth = 32;

using Checks = SmallVector<const SCEVPredicate*>;

// Returns the widths of the integers that must not wrap.
SmallVector<unsigned> widthsOf(const Checks& checks, const ScalarEvolution& evolution) {
  SmallVector<unsigned> widths;
  for (const SCEVPredicate* check : checks) {
    const auto* wrap = dyn_cast<SCEVWrapPredicate>(check);
    if (wrap) widths.push_back(evolution.getTypeSizeInBits(wrap->getExpr()->getType()));
  }
  return widths;
}

SmallSetVector<Instruction*, 8> valuesToHide(const Loop& loop, ScalarEvolution& evolution) {
  // The trip count has checks of its own, as in `for (uint i = 0; i <= n; ++i)`.
  Checks all;
  evolution.getPredicatedSymbolicMaxBackedgeTakenCount(&loop, all);

  SmallVector<std::pair<Instruction*, unsigned>> checked;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& value : *block) {
      if (!evolution.isSCEVable(value.getType())) continue;
      Checks checks;
      evolution.convertSCEVToAddRecWithPredicates(evolution.getSCEV(&value), &loop, checks);
      for (const unsigned width : widthsOf(checks, evolution)) {
        checked.emplace_back(&value, width);
      }
      append_range(all, checks);
    }
  }

  unsigned widest = kUsualWidth;
  for (const unsigned width : widthsOf(all, evolution)) {
    widest = std::max(widest, width);
  }
  SmallSetVector<Instruction*, 8> narrow;
  for (const auto [value, width] : checked) {
    if (width < widest) narrow.insert(value);
  }
  return narrow;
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
