#include "compiler/nvptx/convergence.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include "compiler/support/mangling.h"
#include "compiler/support/optimizer.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isUniformFunction(StringRef name) {
  const bool isOfPipe = name.consume_front("__");
  if (!name.consume_front("sub_group_")) return false;
  return isOfPipe || is_contained({"all", "any", "barrier", "broadcast"}, name) ||
         name.starts_with("reduce_") || name.starts_with("scan_");
}

constexpr StringLiteral kLoopExitMark = "heddle.loop-exit";

// Gives each loop one exit, and marks it where there were several.
void unifyLoopExits(Function& entry, Optimizer& optimizer) {
  optimizer.run(entry, "lower-switch,loop-simplify");
  const SmallPtrSet<BasicBlock*, 32> old(from_range, make_pointer_range(entry));
  optimizer.run(entry, "unify-loop-exits");
  for (BasicBlock& block : entry) {
    if (!old.contains(&block))
      block.getTerminator()->setMetadata(kLoopExitMark, MDNode::get(entry.getContext(), {}));
  }
}

// The assembler lets lanes run ahead of others that may be polling, or may leave a loop another
// way.
bool mayPartLanes(const BasicBlock* block) {
  return block->getTerminator()->hasMetadata(kLoopExitMark) ||
         any_of(*block,
                [](const Instruction& access) { return access.isAtomic() || access.isVolatile(); });
}

// The blocks that may run after `from` and before `to`.
SetVector<BasicBlock*> between(BasicBlock* from, const BasicBlock* to) {
  SetVector<BasicBlock*> reached;
  for (std::size_t next = 0; from != nullptr && from != to; ++next) {
    for (BasicBlock* successor : successors(from)) {
      if (successor != to) reached.insert(successor);
    }
    from = next < reached.size() ? reached[next] : nullptr;
  }
  return reached;
}

// The blocks from `first` to another one, which a lane runs exactly once after each run of `first`.
struct Stretch {
  BasicBlock* first = nullptr;
  bool mayPartLanes = false;
};

// Finds the longest stretch that ends with each block.
DenseMap<const BasicBlock*, Stretch> findStretches(Function& entry) {
  const DominatorTree dominators(entry);
  const PostDominatorTree postDominators(entry);
  DenseMap<const BasicBlock*, Stretch> stretches;
  for (const DomTreeNode* last : depth_first(dominators.getRootNode())) {
    BasicBlock* block = last->getBlock();
    Stretch stretch{block, mayPartLanes(block)};
    for (const DomTreeNode* node = last->getIDom(); node != nullptr; node = node->getIDom()) {
      BasicBlock* earlier = node->getBlock();
      if (!postDominators.dominates(block, earlier)) break;
      const SetVector<BasicBlock*> way = between(earlier, block);
      if (way.contains(earlier) || between(block, earlier).contains(block)) continue;

      const Stretch before = stretches.at(earlier);
      stretch = {before.first,
                 stretch.mayPartLanes || before.mayPartLanes || any_of(way, mayPartLanes)};
      break;
    }
    stretches[block] = stretch;
  }
  return stretches;
}

}  // namespace

void convergeAtUniformFunctions(Module& program) {
  for (Function& function : program) {
    for (Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr || !callee->isDeclaration() ||
          !isUniformFunction(sourceName(callee->getName())))
        continue;
      IRBuilder<> builder(&instruction);
      builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {builder.getInt32(UINT32_MAX)});
    }
  }
}

void reconvergeAtCrossLaneOperations(Function& entry, Optimizer& optimizer) {
  SetVector<Instruction*> places;
  places.insert_range(callsTo(Primitive::Ballot, entry));
  places.insert_range(callsTo(Primitive::Shuffle, entry));
  if (places.empty()) return;
  unifyLoopExits(entry, optimizer);
  if (none_of(make_pointer_range(entry), mayPartLanes)) return;

  // The lanes that enter a loop are counted in its preheader.
  optimizer.run(entry, "loop-simplify");
  const auto stretches = findStretches(entry);
  for (std::size_t next = 0; next < places.size(); ++next) {
    const auto [first, mayPart] = stretches.lookup(places[next]->getParent());
    if (first == nullptr) continue;
    // The lanes must also arrive there together.
    for (BasicBlock* before : predecessors(first)) {
      places.insert(before->getTerminator());
    }

    if (!mayPart) continue;
    IRBuilder<> builder(first, first->getFirstNonPHIOrDbgOrAlloca());
    Value* lanes = builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {});
    IRBuilder<>(places[next]).CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {lanes});
  }
}

}  // namespace heddle::compiler
