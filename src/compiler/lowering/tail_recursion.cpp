#include "compiler/lowering/tail_recursion.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lowering/arithmetic.h"
#include "compiler/lowering/unspecified_values.h"
#include "compiler/support/budgets.h"
#include "compiler/support/optimizer.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

using Cycle = SmallVector<Function*>;

std::vector<Cycle> findCycles(Module& program) {
  std::vector<Cycle> cycles;
  CallGraph graph(program);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    cycles.emplace_back(map_range(*component, std::mem_fn(&CallGraphNode::getFunction)));
  }
  return cycles;
}

SmallVector<CallInst*> callsFrom(ArrayRef<Function*> callers, Function& callee) {
  SmallVector<CallInst*> calls;
  for (User* user : callee.users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (call && call->getCalledFunction() == &callee &&
        is_contained(callers, call->getFunction())) {
      calls.push_back(call);
    }
  }
  return calls;
}

// Eliminates each function's calls to itself and then inlines it into the others, which shortens
// the cycle by one.
void breakCycle(Cycle cycle, Optimizer& optimizer) {
  // Remove undefined behaviour before LLVM's passes can exploit it.
  for (Function* function : cycle) {
    defineUnspecifiedValues(*function);
    guardDivisions(*function);
  }

  while (!cycle.empty()) {
    Function* function = cycle.pop_back_val();
    optimizer.run(*function, "sroa,simplifycfg<no-speculate-blocks>,tailcallelim");
    const bool isStillRecursive = !callsFrom(function, *function).empty();
    if (isStillRecursive || function->getInstructionCount() > kMaxRecursionInliningSize) return;

    for (CallInst* call : callsFrom(cycle, *function)) {
      InlineFunctionInfo info;
      InlineFunction(*call, info);
    }
  }
}

}  // namespace

void eliminateTailRecursion(Module& program, Optimizer& optimizer) {
  for (const Cycle& cycle : findCycles(program)) {
    breakCycle(cycle, optimizer);
  }
}

}  // namespace heddle::compiler
