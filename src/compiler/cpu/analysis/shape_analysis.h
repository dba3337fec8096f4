// Divergence analysis. Finds the shape of every value, and the branches, joins and loops at which
// the work-items of a packet may diverge or reconverge.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <set>

#include "compiler/cpu/analysis/shape.h"
#include "compiler/support/control_flow.h"

namespace heddle::compiler {

class ShapeAnalysis {
 public:
  // `parameters` holds the shapes of the leading parameters, and the rest are uniform. The
  // instructions in `varying` count as varying whatever their operands are.
  ShapeAnalysis(llvm::Function& function, const ControlFlow& flow, SimdLayout layout,
                llvm::ArrayRef<Shape> parameters,
                const llvm::DenseSet<const llvm::Instruction*>& varying = {});

  SimdLayout layout() const { return layout_; }
  Shape of(const llvm::Value* value) const;
  bool isFlat(const llvm::Value* value) const { return of(value).isFlat(layout_); }

  // Whether work-items may leave the loop in different iterations.
  bool isDivergent(const llvm::Loop* loop) const { return divergentLoops_.contains(loop); }
  // Whether work-items may reach the block over different edges.
  bool isDivergentJoin(const llvm::BasicBlock* block) const { return joins_.contains(block); }
  // Whether the block may get only some of the work-items that ran its immediate dominator.
  bool losesLanes(const llvm::BasicBlock* block) const { return losing_.contains(block); }
  // Whether all work-items of a packet run the block whenever one of them does.
  bool isConvergent(const llvm::BasicBlock* block) const;

  void print(llvm::raw_ostream& output) const;

 private:
  void visit(const llvm::Instruction& instruction);
  Shape ofPhi(const llvm::PHINode& phi) const;
  void diverge(llvm::BasicBlock* branch);
  void markJoin(const llvm::BasicBlock* block);

  const ControlFlow& flow_;
  SimdLayout layout_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  // These are the ranks of the blocks that have an instruction in `stale_`, which awaits a visit.
  std::set<unsigned> pending_;
  llvm::DenseSet<const llvm::Instruction*> stale_;

  llvm::DenseSet<const llvm::BasicBlock*> divergentBranches_;
  llvm::DenseSet<const llvm::BasicBlock*> joins_;
  llvm::DenseSet<const llvm::BasicBlock*> losing_;
  // These blocks lie between a divergent branch and the point where its sides reconverge.
  llvm::DenseSet<const llvm::BasicBlock*> divergentBlocks_;
  llvm::DenseSet<const llvm::Loop*> divergentLoops_;
};

}  // namespace heddle::compiler
