#include "compiler/cpu/plan/critical_path.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

#include "compiler/support/budgets.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

SmallVector<const Value*> inputsOf(const Instruction& instruction, bool hasMasks) {
  SmallVector<const Value*> inputs(instruction.operand_values());
  if (hasMasks && isa<PHINode, BranchInst>(instruction)) {
    for (const BasicBlock* before : predecessors(instruction.getParent())) {
      inputs.push_back(before->getTerminator());
    }
  }
  return inputs;
}

}  // namespace

CriticalPath::Cycles CriticalPath::schedule(const Instruction* source) const {
  Cycles ready{{source, 0}};
  for (const Instruction* instruction : code_) {
    if (instruction == source) continue;
    for (const Value* input : inputsOf(*instruction, hasMasks_)) {
      if (source != nullptr && !ready.contains(input)) continue;
      const double time = ready.lookup(input) + latencies_.at(instruction);
      ready[instruction] = std::max(ready.lookup(instruction), time);
    }
  }
  return ready;
}

double CriticalPath::longest() const {
  double longest = 0;
  for (const auto& [value, time] : schedule(nullptr)) {
    longest = std::max(longest, time);
  }
  return longest;
}

double CriticalPath::throughValues(const Loop& loop, const ShapeAnalysis& shapes) const {
  double longest = 0;
  unsigned remaining = kMaxCriticalPaths;
  for (const PHINode& phi : loop.getHeader()->phis()) {
    if (shapes.of(&phi).isAffine() || remaining == 0) continue;
    --remaining;
    const Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
    longest = std::max(longest, schedule(&phi).lookup(next));
  }
  return longest;
}

double CriticalPath::throughMasks(const Loop& loop, const DenseSet<const Value*>& gathers) const {
  double longest = 0;
  unsigned remaining = kMaxCriticalPaths;
  for (const Instruction* source : code_) {
    if (!gathers.contains(source) || remaining == 0) continue;
    --remaining;
    for (const auto& [value, time] : schedule(source)) {
      const auto* branch = dyn_cast<BranchInst>(value);
      if (branch && loop.isLoopExiting(branch->getParent()))
        longest = std::max(longest, latencies_.at(source) + time);
    }
  }
  return longest;
}

}  // namespace heddle::compiler
