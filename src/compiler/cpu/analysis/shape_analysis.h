// Finds the shape of every value, and where the work-items of a pass can part and meet again.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <set>

#include "compiler/cpu/analysis/shape.h"
#include "compiler/support/control_flow.h"

namespace heddle::compiler {

class ShapeAnalysis {
 public:
  // `parameters` has the shapes of the first parameters. The others are uniform. The `varying`
  // instructions are so whatever their operands.
  ShapeAnalysis(llvm::Function& function, const ControlFlow& flow, SimdLayout layout,
                llvm::ArrayRef<Shape> parameters,
                const llvm::DenseSet<const llvm::Instruction*>& varying = {});

  SimdLayout layout() const { return layout_; }
  Shape of(const llvm::Value* value) const;
  bool isFlat(const llvm::Value* value) const { return of(value).isFlat(layout_); }

  // Work-items may leave it in different iterations.
  bool isDivergent(const llvm::Loop* loop) const { return divergentLoops_.contains(loop); }
  // Work-items may come to it over different edges.
  bool isDivergentJoin(const llvm::BasicBlock* block) const { return joins_.contains(block); }
  // It may get only some of the work-items that its immediate dominator had.
  bool losesLanes(const llvm::BasicBlock* block) const { return losing_.contains(block); }
  // Whenever one work-item is here, all are.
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
  // By rank, the blocks with an instruction in `stale_`.
  std::set<unsigned> pending_;
  llvm::DenseSet<const llvm::Instruction*> stale_;

  llvm::DenseSet<const llvm::BasicBlock*> divergentBranches_;
  llvm::DenseSet<const llvm::BasicBlock*> joins_;
  llvm::DenseSet<const llvm::BasicBlock*> losing_;
  llvm::DenseSet<const llvm::BasicBlock*> parted_;
  llvm::DenseSet<const llvm::Loop*> divergentLoops_;
};

}  // namespace heddle::compiler
