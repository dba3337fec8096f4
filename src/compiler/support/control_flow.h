// Views a function's control flow as nested acyclic graphs: one for each loop's body and one for
// the top level. In each graph an inner loop is a single node, which is named by its header and has
// its exit block as successor.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace heddle::compiler {

class Optimizer;

bool isIrreducible(llvm::Function& function);

// Brings `function` into the form that ControlFlow needs: one return, two-way branches only, and
// natural loops in LCSSA form with a preheader, one latch and one exit block.
void normalizeControlFlow(llvm::Function& function, Optimizer& optimizer);

class ControlFlow {
 public:
  explicit ControlFlow(llvm::Function& function);

  // The blocks in reverse post-order.
  const std::vector<llvm::BasicBlock*>& order() const { return order_; }
  unsigned rank(const llvm::BasicBlock* block) const { return ranks_.lookup(block); }

  const llvm::DominatorTree& dominators() const { return dominators_; }
  const llvm::LoopInfo& loops() const { return loops_; }

  // Returns the successors of `node` in the graph of the loop `level`. The header of `level` stands
  // for the back edge, and a block outside the loop for its exit.
  llvm::SmallVector<llvm::BasicBlock*, 2> successors(llvm::BasicBlock* node,
                                                     const llvm::Loop* level) const;
  static bool isEnd(const llvm::BasicBlock* node, const llvm::Loop* level) {
    return level != nullptr && (node == level->getHeader() || !level->contains(node));
  }

  // Returns the immediate post-dominator of `block` within its own graph, or null if it has none.
  llvm::BasicBlock* reconvergence(const llvm::BasicBlock* block) const {
    return reconvergence_.lookup(block);
  }

 private:
  llvm::BasicBlock* after(llvm::BasicBlock* node, const llvm::Loop* level) const;
  llvm::BasicBlock* meet(llvm::BasicBlock* a, llvm::BasicBlock* b, const llvm::Loop* level) const;

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> order_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> ranks_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> reconvergence_;
};

}  // namespace heddle::compiler
