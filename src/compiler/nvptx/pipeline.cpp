// The stages from a linked program to PTX, in order. The hardware runs work-items side by side, so
// each kernel stays the function of one, and LLVM's own pipeline optimizes it.
#include "compiler/nvptx/pipeline.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/entry_stages.h"
#include "compiler/lowering/component_accesses.h"
#include "compiler/lowering/inline_calls.h"
#include "compiler/lowering/link_builtins.h"
#include "compiler/lowering/survey.h"
#include "compiler/lowering/tail_recursion.h"
#include "compiler/lowering/variables.h"
#include "compiler/nvptx/address_spaces.h"
#include "compiler/nvptx/arithmetic.h"
#include "compiler/nvptx/convergence.h"
#include "compiler/nvptx/entry.h"
#include "compiler/nvptx/globals.h"
#include "compiler/nvptx/late_joins.h"
#include "compiler/nvptx/loop_branches.h"
#include "compiler/nvptx/machine.h"
#include "compiler/nvptx/synchronization.h"
#include "compiler/nvptx/unrolling.h"
#include "compiler/support/optimizer.h"
#include "compiler/support/primitives.h"
#include "compiler/support/stages.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

constexpr std::string_view kOwnBuiltins = "__nvptx_";

// They are long and seldom run, so they stay calls and cost a kernel no registers.
void linkRareMath(Module& program, Optimizer& optimizer, Optimizations& optimizations) {
  SmallVector<Function*> functions;
  for (Function& function : program) {
    StringRef name = function.getName();
    if (function.use_empty() || !name.consume_front(kSleefPrefix)) continue;
    function.setName("__portable_" + name.str());
    functions.push_back(&function);
  }
  if (functions.empty()) return;

  linkBuiltins(program, kOwnBuiltins);
  adoptForGpu(program);
  inlineCalls(functions, /*hasFma=*/true, optimizer, optimizations, /*prefersCalls=*/false);
  for (Function* function : functions) {
    function->addFnAttr(Attribute::NoInline);
  }
}

}  // namespace

void compileToPtx(Module& program, const protocol::RequestT& request,
                  protocol::ExecutableT& executable) {
  findKernels(program, request, executable);
  const std::unique_ptr<TargetMachine> machine = makeGpuMachine();
  Optimizations common(request.disabled | protocol::Optimization("real-calls").bit());
  Optimizer optimizer(*machine, common.allows("llvm-passes"));
  StripDebugInfo(program);

  narrowComponentAccesses(program);
  eliminateTailRecursion(program, optimizer);
  Variables variables(program, request.variant.get(), executable);
  useApproximations(program);
  convergeAtUniformFunctions(program);
  linkBuiltins(program, kOwnBuiltins);
  program.setTargetTriple(machine->getTargetTriple());
  program.setDataLayout(machine->createDataLayout());
  adoptForGpu(program);

  SmallVector<Function*> kernels;
  for (const auto& description : executable.kernels) {
    kernels.push_back(program.getFunction(description->name));
  }
  inlineCalls(kernels, /*hasFma=*/true, optimizer, common, /*prefersCalls=*/false);
  variables.shareObservedConstants(kernels);
  exportVariables(program);

  for (auto [index, kernel, description] : enumerate(kernels, executable.kernels)) {
    Optimizations optimizations = common;
    initializeLocalVariables(*kernel);
    describeReads(*kernel, *description);
    description->symbol = "heddle$kernel$" + std::to_string(index);
    Function& entry = makeEntry(*kernel, request.variant.get(), *description, optimizations);
    reconvergeAtCrossLaneOperations(entry, optimizer);
    lowerSynchronization(entry);
    optimizations.fires("llvm-passes");
    description->optimizations = optimizations.fired();
  }

  // A block literal still names its function, which was inlined wherever it is called.
  for (Function& function : program) {
    if (function.hasLocalLinkage())
      function.replaceAllUsesWith(Constant::getNullValue(function.getType()));
  }
  optimizer.dropUnused(program);
  linkRareMath(program, optimizer, common);
  optimizer.dropUnused(program);
  requireVariables(program);

  renumberAddressSpaces(program);
  for (Function& function : program) {
    if (!function.isDeclaration()) requireValid(function);
  }
  optimizer.optimizeFully(program);
  for (const auto& description : executable.kernels) {
    Function& entry = *program.getFunction(description->symbol);
    Optimizations optimizations = common;
    optimizations.run("if-conversion", [&] { return ifConvertLoopBranches(entry); });
    optimizations.run("inner-unrolling", [&] { return unrollInnerLoops(entry, optimizer); });
    description->optimizations |= optimizations.fired();
    avoidLateJoins(entry, optimizer);
  }
  for (Function& function : program) {
    if (!function.isDeclaration()) showStage("final", function);
  }
  renamePrivateVariables(program);
  repairInitializers(program);
  breakInitializerCycles(program);
  executable.ptx = declareAhead(emitPtx(program, *machine));
}

}  // namespace heddle::compiler
