#include "compiler/support/optimizer.h"

#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/support/address_space.h"
#include "compiler/support/budgets.h"
#include "compiler/support/combine.h"
#include "compiler/support/loop_anchors.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/pass_faults.h"

namespace heddle::compiler {

using namespace llvm;

struct Optimizer::Managers {
  explicit Managers(TargetMachine& machine) : builder(&machine, {}, std::nullopt, &callbacks) {
    avoidPassFaults(callbacks);
    // Kernels have no C library, and a program's function may have the name of a libc function.
    TargetLibraryInfoImpl library(machine.getTargetTriple());
    library.disableAllFunctions();
    functions.registerPass([&] { return TargetLibraryAnalysis(library); });

    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);

    builder.registerPipelineParsingCallback(
        [](StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
          if (name == "combine") {
            passes.addPass(CombinePass());
          } else if (name == "resolve-generic") {
            passes.addPass(InferAddressSpacesPass(kGenericSpace));
          } else if (name == "requested-unroll") {
            passes.addPass(
                LoopUnrollPass(LoopUnrollOptions(2, /*OnlyWhenForced=*/true).setRuntime(true)));
          } else {
            return false;
          }
          return true;
        });
  }

  PassInstrumentationCallbacks callbacks;
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

Optimizer::Optimizer(TargetMachine& machine, bool isThorough)
    : managers_(std::make_unique<Managers>(machine)), isThorough_(isThorough) {}

Optimizer::~Optimizer() = default;

void Optimizer::run(Function& function, std::string_view passes) {
  FunctionPassManager manager;
  cantFail(managers_->builder.parsePassPipeline(manager, passes));
  manager.run(function, managers_->functions);
  // Heddle's own passes do not invalidate cached analyses, so none may be kept.
  managers_->functions.clear();
}

void Optimizer::tidy(Function& function) {
  run(function, "sroa,early-cse,simplifycfg<no-speculate-blocks>,resolve-generic,sroa,adce");
}

void Optimizer::runOnLoops(Function& function, std::string_view passes) {
  const std::size_t loops = countLoops(function);
  if (loops != 0 && loops <= kMaxAnalyzedLoops) run(function, passes);
}

void Optimizer::prepareLoops(Function& item) {
  run(item, "sroa,combine,simplifycfg");
  if (!isThorough_) return;
  runOnLoops(item, "loop-mssa(licm<no-allowspeculation>,loop-rotate)");
  // Rotation gives a loop another header.
  if (hasAnchors(item)) anchorLoopHeaders(item);
  runOnLoops(item, "simplifycfg,loop-simplify");
}

void Optimizer::unrollAsRequested(Function& item) {
  run(item, "requested-unroll,sroa,early-cse,combine,simplifycfg,loop-simplify");
}

void Optimizer::splitVectors(Function& item) {
  run(item, "scalarizer<load-store;variable-insert-extract>");
}

void Optimizer::simplifyItem(Function& item) {
  if (!isThorough_) return run(item, "resolve-generic,sroa,combine,simplifycfg");
  run(item, "resolve-generic,sroa,early-cse<memssa>,correlated-propagation,combine,simplifycfg");
  runOnLoops(item, "loop-mssa(licm,loop-deletion)");
  run(item, "gvn<no-pre;no-load-pre>,dse,bdce,combine,adce,simplifycfg");
}

void Optimizer::prepareForBarriers(Function& packet) {
  run(packet, "early-cse,instsimplify,simplifycfg,adce");
}

void Optimizer::finish(Function& function) {
  if (!isThorough_) return run(function, "sroa,adce,simplifycfg");
  run(function, "sroa,early-cse<memssa>,simplifycfg,combine");
  if (function.size() <= kMaxThreadedBlocks) run(function, "jump-threading");
  run(function, "simplifycfg");
  runOnLoops(function, "loop-mssa(licm,loop-rotate),loop(indvars,loop-deletion)");
  run(function, "early-cse<memssa>,combine,adce,simplifycfg");
}

bool Optimizer::vectorizeWithinItems(Function& function) {
  const auto countVectors = [&] {
    return count_if(instructions(function),
                    [](const Value& value) { return value.getType()->isVectorTy(); });
  };
  runOnLoops(function, "gvn,loop-mssa(licm)");
  const auto before = countVectors();
  // The later stages know only vectors of fixed length.
  const LoopInfo loops{DominatorTree(function)};
  for (Loop* loop : loops.getLoopsInPreorder()) {
    addStringMetadataToLoop(loop, "llvm.loop.vectorize.scalable.enable", 0);
  }
  runOnLoops(function, "loop-vectorize,combine,simplifycfg");
  run(function, "slp-vectorizer,vector-combine,early-cse,combine");
  return countVectors() > before;
}

bool Optimizer::unrollWithinItems(Function& function) {
  // If a loop's trip count depends on data, its exit is mispredicted. Runtime unrolling would add a
  // remainder loop, whose exit would be mispredicted as well.
  LoopFacts facts(function);
  for (Loop* loop : facts.loops.getLoopsInPreorder()) {
    if (facts.hasIrregularTripCount(*loop))
      addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
  }
  const unsigned before = function.getInstructionCount();
  runOnLoops(function, "loop-unroll<O3;runtime;partial>,gvn,combine,simplifycfg");
  return function.getInstructionCount() > before;
}

void Optimizer::optimizeFully(Module& module) {
  run(module, isThorough_ ? "default<O3>" : "function(sroa,instsimplify,simplifycfg)");
}

void Optimizer::unrollAsAsked(Function& function) {
  run(function, "loop-unroll<O3>,combine,sroa,early-cse,combine,simplifycfg");
}

std::vector<BasicBlock*> Optimizer::divergentForks(Function& function) {
  UniformityInfo& uniformity = managers_->functions.getResult<UniformityInfoAnalysis>(function);
  std::vector<BasicBlock*> forks;
  for (BasicBlock& block : function) {
    if (uniformity.hasDivergentTerminator(block)) forks.push_back(&block);
  }
  managers_->functions.clear();
  return forks;
}

void Optimizer::dropUnused(Module& module) {
  run(module, "globaldce");
}

void Optimizer::dropUnusedParameters(Module& module) {
  run(module, "deadargelim");
}

void Optimizer::run(Module& module, std::string_view passes) {
  ModulePassManager manager;
  cantFail(managers_->builder.parsePassPipeline(manager, passes));
  manager.run(module, managers_->modules);
  managers_->modules.clear();
}

}  // namespace heddle::compiler
