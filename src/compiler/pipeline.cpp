// The stages from a linked program to native code, in order.
#include "compiler/pipeline.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/backend/invariant_terms.h"
#include "compiler/backend/lane_reads.h"
#include "compiler/backend/local_stores.h"
#include "compiler/backend/optimizer.h"
#include "compiler/backend/segments.h"
#include "compiler/backend/shared_object.h"
#include "compiler/backend/target.h"
#include "compiler/backend/ternary_logic.h"
#include "compiler/backend/vector_math.h"
#include "compiler/backend/wide_masks.h"
#include "compiler/backend/wide_products.h"
#include "compiler/backend/x86_forms.h"
#include "compiler/check/checks.h"
#include "compiler/check/prepare.h"
#include "compiler/debug/debugger.h"
#include "compiler/debug/explanation.h"
#include "compiler/debug/places.h"
#include "compiler/lowering/alignment.h"
#include "compiler/lowering/barriers.h"
#include "compiler/lowering/columns.h"
#include "compiler/lowering/group_loops.h"
#include "compiler/lowering/images.h"
#include "compiler/lowering/inline_calls.h"
#include "compiler/lowering/link_builtins.h"
#include "compiler/lowering/private_memory.h"
#include "compiler/lowering/stages.h"
#include "compiler/lowering/tallies.h"
#include "compiler/lowering/unroll.h"
#include "compiler/lowering/variables.h"
#include "compiler/lowering/waiting.h"
#include "compiler/lowering/work_item.h"
#include "compiler/vectorize/atomics.h"
#include "compiler/vectorize/control_flow.h"
#include "compiler/vectorize/plan.h"
#include "compiler/vectorize/prefetch.h"
#include "compiler/vectorize/sift.h"
#include "compiler/vectorize/speculation.h"
#include "compiler/vectorize/streaming.h"
#include "compiler/vectorize/vectorizer.h"
#include "compiler/vectorize/walks.h"
#include "compiler/vectorize/work_ahead.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

class KernelCompiler {
 public:
  KernelCompiler(const Target& target, Optimizer& optimizer, const protocol::VariantT* variant,
                 protocol::KernelT& description)
      : target_(target), optimizer_(optimizer), variant_(variant), description_(description) {}

  void compile(Function& kernel, Explanation* explanation = nullptr) {
    settleImages(kernel, variant_, description_);
    item_ = makeWorkItem(kernel, variant_, target_.lanes(), description_);
    optimizer_.prepareLoops(*item_.function);
    unrollShortLoops(*item_.function, item_.isHot, optimizer_);
    const Plan plan = shapeForPlan();
    description_.rereads_columns = rereadsColumns(item_);
    description_.has_rival = item_.isHot && plan.hasRival;
    if (item_.isHot && plan.isScalar()) batchSteps(plan);
    if (explanation) explanation->notePlan(item_, plan);
    const bool ownsBuffers = item_.isHot && variant_->disjoint_buffers;
    const std::vector<Tally> tallies = ownsBuffers ? markTallies(item_) : std::vector<Tally>();
    if (plan.whole) passes_.whole = makePass(*plan.whole, plan.partial.has_value());
    if (plan.partial) passes_.partial = makePass(*plan.partial, false);

    if (item_.traits.hasBarrier) {
      Function& pass = *(plan.whole ? passes_.whole : passes_.partial);
      if (plan.whole && positionRange(item_) == plan.whole->extent) {
        removeBarriers(pass);
      } else {
        optimizer_.prepareForBarriers(pass);
        passes_.regions = splitAtBarriers(pass, passes_.memorySize, optimizer_);
      }
    }

    Function& loops = *writeGroupLoops(item_, plan, passes_, description_);
    collectTallies(loops, tallies);
    showStage("loops", loops);
    requireValid(loops);
    splitWideProducts(loops);
    optimizer_.finish(loops);
    if (plan.isScalar() && item_.isHot) prefetchSegments(loops, optimizer_);
    if (plan.isScalar()) optimizer_.vectorizeWithinItems(loops);
    if (plan.isScalar() && item_.isHot) optimizer_.unrollWithinItems(loops);
    dropUnreadLocalStores(loops);
    pairLocalCopies(loops);
    spreadPrefetches(loops);
    if (streams_) Target::drainStreamingStores(loops);
    forgetAlignment(loops);
    restoreX86Forms(loops, target_);
    widenMasks(loops, target_);
    fuseBitwiseLogic(loops, target_);
    hoistInvariantTerms(loops);
    readLanesFromMemory(loops);
    showStage("final", loops);
  }

  void compileChecked(Function& kernel) {
    addChecks(kernel, description_);
    settleImages(kernel, variant_, description_);
    item_ = makeWorkItem(kernel, variant_, target_.lanes(), description_);
    optimizer_.simplifyItem(*item_.function);
    Function& loops = compilePlainly(nullptr);
    optimizer_.finish(loops);
    forgetAlignment(loops);
  }

  void compileForDebugger(Function& kernel) {
    DebugFrame frame(kernel);
    settleImages(kernel, variant_, description_);
    item_ = makeWorkItem(kernel, variant_, target_.lanes(), description_);
    forgetAlignment(compilePlainly(&frame));
  }

 private:
  // Planning splits the item's vectors and unrolls its loops, which scalar code is better without.
  Plan shapeForPlan() {
    ValueToValueMapTy copies;
    Function* whole = mustBeScalar(item_) ? nullptr : CloneFunction(item_.function, copies);
    if (whole) optimizer_.splitVectors(*item_.function);
    optimizer_.simplifyItem(*item_.function);
    showStage("item", *item_.function);

    const Plan plan = makePlan(item_, description_.sub_group_size, target_, optimizer_);
    if (whole && plan.isScalar()) {
      item_.function = whole;
      optimizer_.simplifyItem(*whole);
    }
    return plan;
  }

  // The data decides whether batches pay. If the plan has no rival, that is code without them.
  void batchSteps(const Plan& plan) {
    if (item_.isRival && !plan.hasRival) return;
    const bool worksAhead = workAhead(item_, target_, optimizer_);
    const bool sifts = (worksAhead || !plan.hasRival) && siftLoops(item_, target_, optimizer_);
    description_.has_rival |= worksAhead || sifts;
  }

  // One work-item at a time, unless they work as sub-groups. The item itself becomes the pass.
  Function& compilePlainly(DebugFrame* frame) {
    Plan plan{.whole = PassPlan{}};
    if (item_.traits.usesSubGroups) {
      optimizer_.splitVectors(*item_.function);
      plan = makePlan(item_, description_.sub_group_size, target_, optimizer_);
    }
    if (frame) frame->placeFirst();
    Function* pass = finishPass(item_.function, plan.whole ? *plan.whole : *plan.partial);
    (plan.whole ? passes_.whole : passes_.partial) = pass;
    if (item_.traits.hasBarrier) {
      passes_.regions = splitAtBarriers(*pass, passes_.memorySize, optimizer_);
    }

    if (frame) DebugFrame::announce(passes_);
    Function& loops = *writeGroupLoops(item_, plan, passes_, description_);
    if (frame) frame->describe(loops);
    requireValid(loops);
    return loops;
  }

  Function* makePass(const PassPlan& plan, bool mayGiveUp) {
    ValueToValueMapTy copies;
    Function* pass = CloneFunction(item_.function, copies);
    if (mayGiveUp) speculate(*pass, item_, plan, optimizer_);
    if (!plan.isPartial && !plan.isScalar()) {
      normalizeControlFlow(*pass, optimizer_);
      const Streams streams = findStreams(*pass, item_, plan);
      streams_ = markStreamingStores(*pass, item_, plan, streams);
      insertPrefetches(*pass, item_, plan, streams, target_);
    }
    if (mayHaveWindows(item_) && !plan.isScalar()) {
      normalizeControlFlow(*pass, optimizer_);
      readWalksThroughWindows(*pass, item_, plan);
    }
    return finishPass(pass, plan);
  }

  Function* finishPass(Function* pass, const PassPlan& plan) {
    const std::uint64_t memorySize = placePrivateVariables(*pass, plan.layout.slots());
    passes_.memorySize = std::max(passes_.memorySize, memorySize);
    description_.private_size_per_item = memorySize / plan.layout.slots();

    if (plan.isScalar()) {
      pass->setAttributes({});
    } else {
      pass = vectorize(*pass, item_, plan, target_, optimizer_);
    }
    unlockLocalAtomics(*pass);
    showStage("pass", *pass);
    return pass;
  }

  const Target& target_;
  Optimizer& optimizer_;
  const protocol::VariantT* variant_;
  protocol::KernelT& description_;
  WorkItem item_;
  Passes passes_;
  bool streams_ = false;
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
  const Target target(request.isa, request.for_host);
  Optimizer optimizer(target);

  const bool checks = request.purpose == protocol::Purpose::Checking;
  const bool explains = request.purpose == protocol::Purpose::Explaining;
  const bool debugs = !checks && !explains && any_of(program, isDebuggable);
  if (checks || explains || debugs) {
    keepLines(program);
  } else {
    StripDebugInfo(program);
  }

  if (checks) markOwnCode(program);
  bindVariables(program, request.variant.get(), executable);
  linkBuiltins(program);
  target.adopt(program);
  if (checks) prepareChecks(program);
  if (debugs) prepareForDebugger(program, request.debug_directory, executable);

  // Only now, since linking replaces the kernels that take handles.
  SmallVector<Function*> kernels;
  for (const auto& description : executable.kernels) {
    kernels.push_back(program.getFunction(description->name));
  }
  inlineCalls(kernels, target, optimizer);

  std::vector<Function*> sourceFunctions;
  for (Function& function : program) {
    if (!function.isDeclaration()) sourceFunctions.push_back(&function);
  }
  for (auto [kernel, description] : zip_equal(kernels, executable.kernels)) {
    addYields(*kernel);
    KernelCompiler compiler(target, optimizer, request.variant.get(), *description);
    if (checks) {
      compiler.compileChecked(*kernel);
    } else if (debugs) {
      compiler.compileForDebugger(*kernel);
    } else if (explains) {
      Explanation explanation(*kernel);
      compiler.compile(*kernel, &explanation);
      explanation.send();
    } else {
      compiler.compile(*kernel);
    }
  }
  dropSourceFunctions(sourceFunctions);
  if (checks || explains) StripDebugInfo(program);

  optimizer.dropUnused(program);
  requireVariables(program);
  lowerMathPrimitives(program, target);
  Target::alignSpills(program);
  executable.elf = emitSharedObject(program, target);
}

}  // namespace heddle::compiler
