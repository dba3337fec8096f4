// The stages from a linked program to native code, in order. Those in quotes are optional, as are
// some choices within the planner, the vectorizer and the barrier splitter.
#include "compiler/cpu/pipeline.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/check/checks.h"
#include "compiler/cpu/check/prepare.h"
#include "compiler/cpu/codegen/shared_object.h"
#include "compiler/cpu/debug/debugger.h"
#include "compiler/cpu/debug/explanation.h"
#include "compiler/cpu/item/alignment.h"
#include "compiler/cpu/item/private_memory.h"
#include "compiler/cpu/item/waiting.h"
#include "compiler/cpu/item/work_item.h"
#include "compiler/cpu/loops/boundary_versioning.h"
#include "compiler/cpu/loops/distribution.h"
#include "compiler/cpu/loops/invariant_terms.h"
#include "compiler/cpu/loops/search.h"
#include "compiler/cpu/loops/unroll.h"
#include "compiler/cpu/memory/atomic_privatization.h"
#include "compiler/cpu/memory/columns.h"
#include "compiler/cpu/memory/gather_coalescing.h"
#include "compiler/cpu/memory/lane_reads.h"
#include "compiler/cpu/memory/local_stores.h"
#include "compiler/cpu/memory/prefetch.h"
#include "compiler/cpu/memory/segments.h"
#include "compiler/cpu/memory/streaming.h"
#include "compiler/cpu/plan/plan.h"
#include "compiler/cpu/target/target.h"
#include "compiler/cpu/target/x86/emulation.h"
#include "compiler/cpu/target/x86/instruction_forms.h"
#include "compiler/cpu/target/x86/ternary_logic.h"
#include "compiler/cpu/target/x86/vector_math.h"
#include "compiler/cpu/target/x86/wide_masks.h"
#include "compiler/cpu/target/x86/wide_products.h"
#include "compiler/cpu/vectorize/atomics.h"
#include "compiler/cpu/vectorize/vectorizer.h"
#include "compiler/cpu/workgroup/barriers.h"
#include "compiler/cpu/workgroup/group_loops.h"
#include "compiler/lowering/component_accesses.h"
#include "compiler/lowering/images.h"
#include "compiler/lowering/inline_calls.h"
#include "compiler/lowering/link_builtins.h"
#include "compiler/lowering/loop_bounds.h"
#include "compiler/lowering/real_calls.h"
#include "compiler/lowering/tail_recursion.h"
#include "compiler/lowering/variables.h"
#include "compiler/support/control_flow.h"
#include "compiler/support/debug_info.h"
#include "compiler/support/optimizer.h"
#include "compiler/support/stages.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

class KernelCompiler {
 public:
  KernelCompiler(const protocol::RequestT& request, const Target& target, Optimizer& optimizer,
                 const Optimizations& optimizations, protocol::KernelT& description)
      : target_(target),
        optimizer_(optimizer),
        optimizations_(optimizations),
        variant_(request.variant.get()),
        cacheBytes_(request.stress_large ? 0 : Target::cacheBytes()),
        description_(description) {}

  const Optimizations& optimizations() const { return optimizations_; }

  // A variant is told how far its launches reach. General code must serve all that a kernel's
  // pointers may lead to.
  void chooseAddressing(const Function& kernel) {
    description_.follows_pointers = followsPointers(kernel, description_);
    const bool isWide = variant_ ? variant_->wide_addressing : description_.follows_pointers;
    description_.wide_addressing = isWide || !optimizations_.fires("narrow-addressing");
  }

  void compile(Function& kernel, Explanation* explanation = nullptr) {
    makeItem(kernel);
    optimizations_.fires("llvm-passes");
    optimizer_.prepareLoops(*item_.function);
    dropUnrollPragmas(*item_.function);
    optional("unrolling", unrollShortLoops, *item_.function, item_.isHot, optimizer_);

    const Plan plan = shapeForPlan();
    description_.rereads_columns = rereadsColumns(item_);
    description_.has_rival = item_.isHot && plan.hasRival;
    if (item_.isHot && plan.isScalar()) batchSteps(plan);
    description_.has_rival &= optimizations_.allows("autotuning");
    if (explanation) explanation->notePlan(item_, plan);

    std::vector<Tally> tallies;
    if (item_.isHot && variant_->disjoint_buffers) {
      optional("atomic-privatization", [&] { return (tallies = markTallies(item_)).size(); });
    }

    prepareCallees(plan);
    if (plan.whole) passes_.whole = makePass(*plan.whole, plan.partial.has_value());
    if (plan.partial) passes_.partial = makePass(*plan.partial, false);
    if (item_.traits.hasBarrier) cutAtBarriers(plan);

    Function& loops = writeLoops(plan);
    collectTallies(loops, tallies);
    showStage("loops", loops);
    requireValid(loops);
    for (Function* callee : realCallees(loops)) {
      requireValid(*callee);
      improve(*callee, plan);
      prepareForCodeGeneration(*callee);
    }
    improve(loops, plan);
    improveGroupLoops(loops);
    prepareForCodeGeneration(loops);
    showStage("final", loops);
  }

  void compileChecked(Function& kernel) {
    addChecks(kernel, description_);
    makeItem(kernel);
    optimizer_.simplifyItem(*item_.function);
    Function& loops = compilePlainly(nullptr);
    optimizer_.finish(loops);
    forgetAlignment(loops);
  }

  void compileForDebugger(Function& kernel) {
    DebugFrame frame(kernel);
    makeItem(kernel);
    forgetAlignment(compilePlainly(&frame));
  }

 private:
  // Returns whether it fired.
  template <typename Transform, typename... Arguments>
  bool optional(protocol::Optimization which, Transform transform, Arguments&... arguments) {
    return optimizations_.run(which, [&] { return transform(arguments...); });
  }

  void makeItem(Function& kernel) {
    optional("image-constants", settleImages, kernel, variant_, description_);
    item_ = makeWorkItem(kernel, variant_, target_.lanes(), description_, optimizations_);
  }

  // Planning splits the item's vectors and unrolls its loops, which scalar code is better without.
  Plan shapeForPlan() {
    ValueToValueMapTy copies;
    Function* whole = mustBeScalar(item_) ? nullptr : CloneFunction(item_.function, copies);
    const Optimizations firedOnWhole = optimizations_;
    if (whole) optimizer_.splitVectors(*item_.function);
    optimizer_.simplifyItem(*item_.function);
    // What ruled out vectors may be gone now.
    if (!whole && !mustBeScalar(item_)) return shapeForPlan();
    showStage("item", *item_.function);

    const Plan plan = makePlan(item_, description_.sub_group_size, target_, optimizer_);
    if (whole && plan.isScalar()) {
      item_.function = whole;
      optimizations_ = firedOnWhole;
      optimizer_.simplifyItem(*whole);
    }
    return plan;
  }

  // The data decides whether batches pay. If the plan has no rival, that is code without them.
  void batchSteps(const Plan& plan) {
    if (item_.isRival && !plan.hasRival) return;
    const bool worksAhead = optional("loop-distribution", workAhead, item_, target_, optimizer_);
    const bool sifts = (worksAhead || !plan.hasRival) &&
                       optional("vectorized-search", siftLoops, item_, target_, optimizer_);
    description_.has_rival |= worksAhead || sifts;
  }

  // A callee runs one part at a time, and its variables come first in the memory of the pass.
  void prepareCallees(const Plan& plan) {
    for (Function* callee : realCallees(*item_.function)) {
      optimizer_.prepareLoops(*callee);
      dropUnrollPragmas(*callee);
      optional("unrolling", unrollShortLoops, *callee, item_.isHot, optimizer_);
      if (!plan.isScalar()) optimizer_.splitVectors(*callee);
      optimizer_.simplifyItem(*callee);
      calleeMemory_ = placePrivateVariables(*callee, plan.largest().layout.lanes, calleeMemory_,
                                            optimizations_);
    }
  }

  Function* makePass(const PassPlan& plan, bool mayGiveUp) {
    ValueToValueMapTy copies;
    Function& pass = *CloneFunction(item_.function, copies);
    if (mayGiveUp) optional("boundary-versioning", speculate, pass, item_, plan, optimizer_);
    if (!plan.isPartial && !plan.isScalar()) {
      normalizeControlFlow(pass, optimizer_);
      const Streams streams = findStreams(pass, item_, plan, cacheBytes_);
      optional("streaming-stores", markStreamingStores, pass, item_, plan, streams);
      optional("prefetching", insertPrefetches, pass, item_, plan, streams, target_);
    }
    if (mayHaveWindows(item_) && !plan.isScalar()) {
      normalizeControlFlow(pass, optimizer_);
      optional("gather-coalescing", readWalksThroughWindows, pass, item_, plan);
    }
    return finishPass(&pass, plan);
  }

  Function* finishPass(Function* pass, const PassPlan& plan) {
    const std::uint64_t memorySize =
        placePrivateVariables(*pass, plan.layout.slots(), calleeMemory_, optimizations_);
    passes_.memorySize = std::max(passes_.memorySize, memorySize);
    description_.private_size_per_item = memorySize / plan.layout.slots();

    if (plan.isScalar()) {
      pass->setAttributes({});
    } else {
      pass = vectorizer_.vectorize(*pass, plan);
    }
    showStage("pass", *pass);
    return pass;
  }

  void cutAtBarriers(const Plan& plan) {
    Function& pass = *(plan.whole ? passes_.whole : passes_.partial);
    const bool isOnePass = plan.whole && positionRange(item_) == plan.whole->extent;
    if (isOnePass && optimizations_.fires("barrier-removal")) return removeBarriers(pass);

    optimizer_.prepareForBarriers(pass);
    passes_.regions = splitAtBarriers(pass, passes_.memorySize, optimizer_, optimizations_);
  }

  Function& writeLoops(const Plan& plan) {
    if (optimizations_.hasFired("blended-stores")) letLocalArraysAlias(item_);
    return *writeGroupLoops(item_, plan, passes_, description_);
  }

  // The loops over a group, or a function that they call.
  void improve(Function& function, const Plan& plan) {
    optional("local-atomics", unlockLocalAtomics, function);
    optional("wide-products", splitWideProducts, function);
    optimizer_.finish(function);
    if (!plan.isScalar()) return;

    if (item_.isHot) optional("segment-prefetching", prefetchSegments, function, optimizer_);
    optional("inner-vectorization", [&] { return optimizer_.vectorizeWithinItems(function); });
    if (item_.isHot)
      optional("inner-unrolling", [&] { return optimizer_.unrollWithinItems(function); });
  }

  void improveGroupLoops(Function& loops) {
    optional("dead-local-stores", dropUnreadLocalStores, loops);
    optional("copy-pairing", pairLocalCopies, loops);
    optional("prefetch-spreading", spreadPrefetches, loops);
    if (optimizations_.hasFired("streaming-stores")) Target::drainStreamingStores(loops);
  }

  // LLVM's own passes would undo these.
  void prepareForCodeGeneration(Function& function) {
    forgetAlignment(function);
    optional("x86-forms", restoreX86Forms, function, target_);
    optional("wide-masks", widenMasks, function, target_);
    optional("ternary-logic", fuseBitwiseLogic, function, target_);
    optional("invariant-sums", hoistInvariantTerms, function);
    optional("lane-reads", readLanesFromMemory, function);
  }

  // One work-item at a time, unless they work as sub-groups. The item itself becomes the pass.
  Function& compilePlainly(DebugFrame* frame) {
    Plan plan{.whole = PassPlan{}};
    if (item_.traits.usesSubGroups) {
      optimizer_.splitVectors(*item_.function);
      plan = makePlan(item_, description_.sub_group_size, target_, optimizer_);
    }
    if (frame) frame->placeFirst();
    Function* pass = finishPass(item_.function, plan.largest());
    (plan.whole ? passes_.whole : passes_.partial) = pass;
    if (item_.traits.hasBarrier) {
      passes_.regions = splitAtBarriers(*pass, passes_.memorySize, optimizer_, optimizations_);
    }

    if (frame) DebugFrame::announce(passes_);
    Function& loops = writeLoops(plan);
    if (frame) frame->describe(loops);
    requireValid(loops);
    return loops;
  }

  const Target& target_;
  Optimizer& optimizer_;
  Optimizations optimizations_;
  const protocol::VariantT* variant_;
  std::uint64_t cacheBytes_;
  protocol::KernelT& description_;
  WorkItem item_;
  Vectorizer vectorizer_{item_, target_, optimizer_};
  std::uint64_t calleeMemory_ = 0;
  Passes passes_;
};

// A block literal still names its function, which was inlined wherever it is called.
void dropSourceFunctions(std::span<Function* const> functions) {
  for (Function* function : functions) {
    function->replaceAllUsesWith(Constant::getNullValue(function->getType()));
    function->eraseFromParent();
  }
}

}  // namespace

void compileToNative(Module& program, const protocol::RequestT& request,
                     protocol::ExecutableT& executable) {
  const Target machine(request.isa, request.for_host, request.host_features);
  const Target target = request.stress_avx512 ? Target(protocol::Isa::Avx512, false) : machine;
  const bool checks = request.purpose == protocol::Purpose::Checking;
  const bool explains = request.purpose == protocol::Purpose::Explaining;
  const bool debugs = !checks && !explains && any_of(program, isDebuggable);
  // Checks and debuggers follow a kernel within one function.
  const protocol::OptimizationSet unwanted =
      checks || debugs ? protocol::Optimization("real-calls").bit() : 0;
  Optimizations optimizations(request.disabled | unwanted);
  Optimizer optimizer(target, optimizations.allows("llvm-passes"));

  if (checks || explains || debugs) {
    keepLines(program);
  } else {
    StripDebugInfo(program);
  }

  narrowComponentAccesses(program);
  eliminateTailRecursion(program, optimizer);
  if (checks) markOwnCode(program);
  Variables variables(program, request.variant.get(), executable);
  markOwnFunctions(program);
  linkBuiltins(program);
  target.adopt(program);
  if (checks) prepareChecks(program);
  if (debugs) prepareForDebugger(program, request.debug_directory, executable);

  // Only now, since linking replaces the kernels that take handles.
  SmallVector<Function*> kernels;
  for (const auto& description : executable.kernels) {
    kernels.push_back(program.getFunction(description->name));
  }
  inlineCalls(kernels, target, optimizer, optimizations, request.stress_large);
  variables.shareObservedConstants(kernels);

  std::vector<Function*> sourceFunctions;
  for (Function& function : program) {
    if (!function.isDeclaration()) sourceFunctions.push_back(&function);
  }
  bool hasRealCalls = false;
  for (auto [kernel, description] : zip_equal(kernels, executable.kernels)) {
    describeLoopBounds(*kernel, *description);
    description->may_wait = addYields(*kernel);
    KernelCompiler compiler(request, target, optimizer, optimizations, *description);
    compiler.chooseAddressing(*kernel);
    if (checks) {
      compiler.compileChecked(*kernel);
    } else if (debugs) {
      compiler.compileForDebugger(*kernel);
    } else if (explains) {
      Explanation explanation(*kernel);
      compiler.compile(*kernel, &explanation);
      explanation.send(compiler.optimizations());
    } else {
      compiler.compile(*kernel);
    }
    description->optimizations = compiler.optimizations().fired();
    hasRealCalls |= compiler.optimizations().hasFired("real-calls");
  }
  dropSourceFunctions(sourceFunctions);
  if (checks || explains) StripDebugInfo(program);

  optimizer.dropUnused(program);
  if (hasRealCalls) optimizer.dropUnusedParameters(program);
  requireVariables(program);
  if (request.stress_avx512) emulateAvx512(program);
  lowerMathPrimitives(program, machine);
  Target::alignSpills(program);
  executable.elf = emitSharedObject(program, machine);
}

}  // namespace heddle::compiler
