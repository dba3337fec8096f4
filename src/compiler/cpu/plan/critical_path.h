// Measures the longest dependence chains in a section of code, in cycles. They bound its speed
// however many execution units there are, and only interleaving can hide their latency.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>

#include "compiler/cpu/analysis/shape_analysis.h"

namespace heddle::compiler {

class CriticalPath {
 public:
  using Cycles = llvm::DenseMap<const llvm::Value*, double>;

  // `hasMasks` adds control dependences: vector code waits for the mask of a branch, where scalar
  // code predicts it.
  CriticalPath(llvm::ArrayRef<llvm::Instruction*> code, Cycles latencies, bool hasMasks)
      : code_(code), latencies_(std::move(latencies)), hasMasks_(hasMasks) {}

  double longest() const;
  // Returns the longest chain from a phi of the loop header to its value in the next iteration.
  double throughValues(const llvm::Loop& loop, const ShapeAnalysis& shapes) const;
  // Returns the longest chain from a gather to an exit branch. That is loop-carried too, since the
  // branch yields the mask of the next iteration's gather.
  double throughMasks(const llvm::Loop& loop,
                      const llvm::DenseSet<const llvm::Value*>& gathers) const;

 private:
  // Returns the cycle at which each value that depends on `source` is ready. A null `source`
  // schedules all values.
  Cycles schedule(const llvm::Instruction* source) const;

  llvm::ArrayRef<llvm::Instruction*> code_;
  Cycles latencies_;
  bool hasMasks_;
};

}  // namespace heddle::compiler
