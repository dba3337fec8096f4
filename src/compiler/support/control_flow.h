// A function's control flow as nested acyclic graphs: one for each loop's body and one for the
// rest. In each, an inner loop is a single node, named by its header, that leads to its exit.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace heddle::compiler {

class Optimizer;

bool isIrreducible(llvm::Function& function);

// Gives `function` what ControlFlow needs: one return, two-way branches only, and natural loops
// with a preheader, one latch and one exit block, whose phis carry all that leaves the loop.
void normalizeControlFlow(llvm::Function& function, Optimizer& optimizer);

class ControlFlow {
 public:
  explicit ControlFlow(llvm::Function& function);

  // Every block comes after those that reach it without a back edge.
  const std::vector<llvm::BasicBlock*>& order() const { return order_; }
  unsigned rank(const llvm::BasicBlock* block) const { return ranks_.lookup(block); }

  const llvm::DominatorTree& dominators() const { return dominators_; }
  const llvm::LoopInfo& loops() const { return loops_; }

  // The nodes after `node` in the graph of `level`. The header of `level` stands for going round
  // again, and a block outside of it for leaving.
  llvm::SmallVector<llvm::BasicBlock*, 2> successors(llvm::BasicBlock* node,
                                                     const llvm::Loop* level) const;
  static bool isEnd(const llvm::BasicBlock* node, const llvm::Loop* level) {
    return level != nullptr && (node == level->getHeader() || !level->contains(node));
  }

  // The first block of its own graph that all paths from `block` meet in, if there is one.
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
