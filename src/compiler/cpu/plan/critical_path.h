// The longest chains of instructions that wait for each other, in cycles. No number of units makes
// code faster than these; only more parts can fill their time.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>

#include "compiler/cpu/analysis/shape_analysis.h"

namespace heddle::compiler {

class CriticalPath {
 public:
  using Cycles = llvm::DenseMap<const llvm::Value*, double>;

  // Vector code waits for the masks of branches, which scalar code predicts.
  CriticalPath(llvm::ArrayRef<llvm::Instruction*> code, Cycles latencies, bool hasMasks)
      : code_(code), latencies_(std::move(latencies)), hasMasks_(hasMasks) {}

  double longest() const;
  // From one step of the loop to the next.
  double throughValues(const llvm::Loop& loop, const ShapeAnalysis& shapes) const;
  // A gather that decides which lanes stay in a loop holds up its own next step, by its mask.
  double throughMasks(const llvm::Loop& loop,
                      const llvm::DenseSet<const llvm::Value*>& gathers) const;

 private:
  // When each value is ready that follows from `source`, or from anything if that is null.
  Cycles schedule(const llvm::Instruction* source) const;

  llvm::ArrayRef<llvm::Instruction*> code_;
  Cycles latencies_;
  bool hasMasks_;
};

}  // namespace heddle::compiler
