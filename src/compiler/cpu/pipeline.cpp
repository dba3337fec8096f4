// The stages from a linked program to native code, in order. Those in quotes are optional, as are
// some choices within the planner, the vectorizer and the barrier splitter.
#include "compiler/cpu/pipeline.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/analysis/divergent_barriers.h"
#include "compiler/cpu/analysis/lane_streams.h"
#include "compiler/cpu/check/checks.h"
#include "compiler/cpu/check/prepare.h"
#include "compiler/cpu/codegen/shared_object.h"
#include "compiler/cpu/debug/debugger.h"
#include "compiler/cpu/debug/explanation.h"
#include "compiler/cpu/item/alignment.h"
#include "compiler/cpu/item/fixed_members.h"
#include "compiler/cpu/item/private_memory.h"
#include "compiler/cpu/item/volatile_order.h"
#include "compiler/cpu/item/waiting.h"
#include "compiler/cpu/item/warps.h"
#include "compiler/cpu/item/work_item.h"
#include "compiler/cpu/loops/boundary_versioning.h"
#include "compiler/cpu/loops/distribution.h"
#include "compiler/cpu/loops/if_conversion.h"
#include "compiler/cpu/loops/invariant_terms.h"
#include "compiler/cpu/loops/unroll.h"
#include "compiler/cpu/memory/atomic_privatization.h"
#include "compiler/cpu/memory/gather_coalescing.h"
#include "compiler/cpu/memory/lane_reads.h"
#include "compiler/cpu/memory/local_atomics.h"
#include "compiler/cpu/memory/local_stores.h"
#include "compiler/cpu/memory/prefetch.h"
#include "compiler/cpu/memory/streaming.h"
#include "compiler/cpu/plan/planner.h"
#include "compiler/cpu/target/target.h"
#include "compiler/cpu/vectorize/vectorizer.h"
#include "compiler/cpu/workgroup/barrier_funnel.h"
#include "compiler/cpu/workgroup/barriers.h"
#include "compiler/cpu/workgroup/group_loops.h"
#include "compiler/frontend/entry_stages.h"
#include "compiler/frontend/mixed_pointers.h"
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
        subGroupSize_(request.warp_size != 0 ? request.warp_size : target.lanes()),
        cacheBytes_(request.stress_large ? 0 : target.cacheBytes()),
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
    chooseAliasing(kernel);
    makeItem(kernel);
    optimizations_.fires("llvm-passes");
    do {
      optimizer_.prepareLoops(*item_.function);
    } while (variant_ && fixMembers(item_, *variant_));
    dropLoopPragmas(*item_.function);
    optional("unrolling", unrollShortLoops, *item_.function, item_.isHot, optimizer_);
    if (variant_) fixMembers(item_, *variant_);
    findFixableMembers(item_, description_);

    const Plan plan = shapeForPlan();
    description_.has_candidate = item_.isHot && plan.hasCandidate;
    if (item_.isHot && plan.isScalar()) batchIterations(plan);
    description_.has_candidate &= optimizations_.allows("autotuning");
    if (explanation) explanation->notePlan(item_, plan, target_.tuning());

    std::vector<PrivatizedBuffer> privatized;
    if (item_.isHot && variant_->disjoint_buffers) {
      optional("atomic-privatization",
               [&] { return (privatized = markPrivatizedAtomics(item_)).size(); });
    }

    prepareCallees(plan);
    if (plan.unmasked) packets_.unmasked = makePacket(*plan.unmasked, plan.masked.has_value());
    if (plan.masked) packets_.masked = makePacket(*plan.masked, false);
    if (item_.traits.hasBarrier) cutAtBarriers(plan);

    Function& loops = writeLoops(plan);
    privatizeAtomics(loops, privatized);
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
    description_.code_size = loops.getInstructionCount();
    for (const Function* callee : realCallees(loops)) {
      description_.code_size += callee->getInstructionCount();
    }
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

  // Buffers seldom overlap. Where that is worth much, general code assumes it too, and a launch
  // that breaks the assumption waits for other code. A child launch cannot wait.
  void chooseAliasing(Function& kernel) {
    description_.needs_disjoint_buffers =
        variant_ ? variant_->disjoint_buffers
                 : optimizations_.allows("no-alias") && !description_.follows_pointers &&
                       !description_.hidden && !survey(kernel).ordersMemory &&
                       accumulatesInBuffer(kernel, description_);
  }

  void makeItem(Function& kernel) {
    optional("image-constants", foldImageDescriptions, kernel, variant_, description_);
    item_ = makeWorkItem(kernel, variant_, subGroupSize_, description_, optimizations_);
  }

  // Planning splits the item's vectors and unrolls its loops, which scalar code is better without.
  Plan shapeForPlan() {
    ValueToValueMapTy copies;
    Function* unsplit =
        mustBeScalar(item_, target_.tuning()) ? nullptr : CloneFunction(item_.function, copies);
    const Optimizations firedOnUnsplit = optimizations_;
    if (unsplit) optimizer_.splitVectors(*item_.function);
    optimizer_.simplifyItem(*item_.function);
    // What ruled out vectors may be gone now.
    if (!unsplit && !mustBeScalar(item_, target_.tuning())) return shapeForPlan();
    showStage("item", *item_.function);

    const Plan plan = planPackets();
    if (unsplit && plan.isScalar()) {
      item_.function = unsplit;
      optimizations_ = firedOnUnsplit;
      optimizer_.simplifyItem(*unsplit);
    }
    return plan;
  }

  Plan planPackets() {
    const Plan plan = mustBeScalar(item_, target_.tuning()) ? Plan::scalar() : planVectors();
    reportPlan(item_, plan);
    return plan;
  }

  Plan planVectors() {
    Function& function = *item_.function;
    normalizeControlFlow(function, optimizer_);
    Planner planner(item_, description_.sub_group_size, target_);
    if (item_.traits.usesSubGroups) return keepLanesTogether(planner.finish());

    optional("if-conversion", ifConvertShortBranches, function, item_, planner.single(),
             target_.tuning(), optimizer_);
    planner.chooseLanes();
    if (optional("row-unrolling", unrollRowLoops, function, item_, planner.single(), optimizer_))
      planner.measureAgain();
    const Plan plan = planner.finish();
    const bool needsScalar =
        item_.traits.hasBarrier && !plan.isScalar() && mayRejoinAtBarrier(item_, plan.largest());
    return needsScalar ? Plan::scalar() : plan;
  }

  // Sub-groups cannot fall back on scalar code.
  Plan keepLanesTogether(const Plan& plan) {
    if (item_.traits.hasBarrier && mayRejoinAtBarrier(item_, plan.largest())) {
      funnelBarriers(*item_.function);
      normalizeControlFlow(*item_.function, optimizer_);
    }
    return plan;
  }

  // The data decides whether batches pay, so unless the plan already offers the autotuner a
  // candidate, the code without them becomes one.
  void batchIterations(const Plan& plan) {
    if (item_.isCandidate && !plan.hasCandidate) return;
    const bool isDistributed =
        optional("loop-distribution", distributeLoops, item_, target_, optimizer_);
    const bool hasSearches =
        (isDistributed || !plan.hasCandidate) &&
        optional("vectorized-search", vectorizeSearches, item_, target_, optimizer_);
    description_.has_candidate |= isDistributed || hasSearches;
  }

  // A callee runs one vector at a time, and its variables come first in the packet's memory.
  void prepareCallees(const Plan& plan) {
    for (Function* callee : realCallees(*item_.function)) {
      optimizer_.prepareLoops(*callee);
      dropLoopPragmas(*callee);
      optional("unrolling", unrollShortLoops, *callee, item_.isHot, optimizer_);
      if (!plan.isScalar()) optimizer_.splitVectors(*callee);
      optimizer_.simplifyItem(*callee);
      calleeMemory_ =
          placePrivateVariables(*callee, plan.largest().simd.lanes, calleeMemory_, optimizations_);
    }
  }

  Function* makePacket(const PacketLayout& layout, bool hasFallback) {
    ValueToValueMapTy copies;
    Function& packet = *CloneFunction(item_.function, copies);
    if (hasFallback)
      optional("boundary-versioning", versionForInterior, packet, item_, layout, optimizer_);
    if (!layout.isMasked && !layout.isScalar()) {
      normalizeControlFlow(packet, optimizer_);
      AddressMotion motion(packet, item_, layout);
      const Streams streams = findStreams(motion, cacheBytes_);
      optional("streaming-stores", markStreamingStores, motion, streams);
      optional("prefetching", insertPrefetches, motion, streams, target_.tuning());
    }
    if (mayCoalesceGathers(item_) && !layout.isScalar()) {
      normalizeControlFlow(packet, optimizer_);
      optional("gather-coalescing", coalesceGathers, packet, item_, layout);
    }
    return finishPacket(&packet, layout);
  }

  Function* finishPacket(Function* packet, const PacketLayout& layout) {
    const std::uint64_t memorySize =
        placePrivateVariables(*packet, layout.simd.slots(), calleeMemory_, optimizations_);
    packets_.memorySize = std::max(packets_.memorySize, memorySize);
    description_.private_size_per_item = memorySize / layout.simd.slots();

    if (layout.isScalar()) {
      packet->setAttributes({});
    } else {
      packet = vectorizer_.vectorize(*packet, layout);
    }
    inheritAloneAttributes(*item_.function, *packet);
    showStage("packet", *packet);
    return packet;
  }

  void cutAtBarriers(const Plan& plan) {
    Function& packet = *(plan.unmasked ? packets_.unmasked : packets_.masked);
    const bool isOnePacket = plan.unmasked && positionRange(item_) == plan.unmasked->extent;
    if (isOnePacket && optimizations_.fires("barrier-removal")) return removeBarriers(packet);

    optimizer_.prepareForBarriers(packet);
    packets_.regions = splitAtBarriers(packet, packets_.memorySize, optimizer_, optimizations_);
  }

  Function& writeLoops(const Plan& plan) {
    if (optimizations_.hasFired("blended-stores")) letLocalArraysAlias(item_);
    return *writeGroupLoops(item_, plan, packets_, description_);
  }

  // `function` holds the loops over a group, or is called from them.
  void improve(Function& function, const Plan& plan) {
    optional("local-atomics", unlockLocalAtomics, function);
    target_.optimizeEarly(function, optimizations_);
    optimizer_.finish(function);
    if (!plan.isScalar()) return;

    optional("inner-vectorization", [&] { return optimizer_.vectorizeWithinItems(function); });
    if (item_.isHot)
      optional("inner-unrolling", [&] { return optimizer_.unrollWithinItems(function); });
  }

  void improveGroupLoops(Function& loops) {
    optional("dead-local-stores", dropUnreadLocalStores, loops);
    optional("copy-pairing", pairLocalCopies, loops);
    optional("prefetch-spreading", spreadPrefetches, loops, target_.tuning());
    if (optimizations_.hasFired("streaming-stores")) target_.drainStreamingStores(loops);
  }

  // LLVM's own passes would undo these.
  void prepareForCodeGeneration(Function& function) {
    forgetAlignment(function);
    target_.optimizeLate(function, optimizations_);
    optional("invariant-sums", hoistInvariantTerms, function);
    optional("lane-reads", readLanesFromMemory, function, target_.tuning());
  }

  // One work-item at a time, unless they work as sub-groups. The item itself becomes the packet.
  Function& compilePlainly(DebugFrame* frame) {
    Plan plan = Plan::scalar();
    if (item_.traits.usesSubGroups) {
      optimizer_.splitVectors(*item_.function);
      plan = planPackets();
    }
    if (frame) frame->placeFirst();
    Function* packet = finishPacket(item_.function, plan.largest());
    (plan.unmasked ? packets_.unmasked : packets_.masked) = packet;
    if (item_.traits.hasBarrier) {
      packets_.regions = splitAtBarriers(*packet, packets_.memorySize, optimizer_, optimizations_);
    }

    if (frame) DebugFrame::announce(packets_);
    Function& loops = writeLoops(plan);
    if (frame) frame->describe(loops);
    requireValid(loops);
    return loops;
  }

  const Target& target_;
  Optimizer& optimizer_;
  Optimizations optimizations_;
  const protocol::VariantT* variant_;
  unsigned subGroupSize_;
  std::uint64_t cacheBytes_;
  protocol::KernelT& description_;
  WorkItem item_;
  Vectorizer vectorizer_{item_, target_, optimizer_};
  std::uint64_t calleeMemory_ = 0;
  PacketFunctions packets_;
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
  findKernels(program, request, executable);

  const std::unique_ptr<Target> machine = makeTarget(request);
  const std::unique_ptr<Target> emulated = request.stress_widest ? machine->widest() : nullptr;
  const Target& target = emulated ? *emulated : *machine;
  const bool checks = request.purpose == protocol::Purpose::Checking;
  const bool explains = request.purpose == protocol::Purpose::Explaining;
  const bool debugs = !checks && !explains && any_of(program, isDebuggable);
  // Checks and debuggers follow each work-item, within one function.
  const protocol::OptimizationSet unwanted =
      checks || debugs ? protocol::Optimization("real-calls").bit() |
                             protocol::Optimization("guard-trimming").bit()
                       : 0;
  Optimizations optimizations(request.disabled | unwanted);
  Optimizer optimizer(target.machine(), optimizations.allows("llvm-passes"));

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
  linkBuiltins(program, target.capabilities().hasDotProduct ? "__dotting_" : "");
  target.adopt(program);
  if (checks) prepareChecks(program);
  if (debugs) prepareForDebugger(program, request.debug_directory, executable);

  // The kernels are looked up only now, since linking replaces the kernels that take handles.
  SmallVector<Function*> kernels;
  for (const auto& description : executable.kernels) {
    kernels.push_back(program.getFunction(description->name));
  }
  inlineCalls(kernels, target.capabilities().hasFma, optimizer, optimizations,
              request.stress_large);
  undoFalseCastsToPrivate(program);
  variables.shareObservedConstants(kernels);

  std::vector<Function*> sourceFunctions;
  for (Function& function : program) {
    if (!function.isDeclaration()) sourceFunctions.push_back(&function);
  }
  bool hasRealCalls = false;
  for (auto [kernel, description] : zip_equal(kernels, executable.kernels)) {
    initializeLocalVariables(*kernel);
    describeLoopBounds(*kernel, *description);
    describeReads(*kernel, *description);
    if (request.warp_size != 0) formWarps(*kernel);
    description->may_wait = addYields(*kernel, optimizer);
    if (!checks) orderLocalAccesses(*kernel);
    if (target.capabilities().ordersWeakly) fenceVolatileAccesses(*kernel);
    KernelCompiler compiler(request, target, optimizer, optimizations, *description);
    compiler.chooseAddressing(*kernel);
    if (checks) {
      compiler.compileChecked(*kernel);
    } else if (debugs) {
      compiler.compileForDebugger(*kernel);
    } else if (explains) {
      Explanation explanation(*kernel);
      compiler.compile(*kernel, &explanation);
      description->explanation = explanation.text(compiler.optimizations());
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
  if (emulated) emulated->emulate(program);
  machine->finish(program);
  executable.elf = emitSharedObject(program, *machine);
}

}  // namespace heddle::compiler
