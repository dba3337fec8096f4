#include "compiler/cpu/loops/distribution.h"

#include <fmt/format.h>
#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/cpu/analysis/address_motion.h"
#include "compiler/cpu/loops/batches.h"
#include "compiler/cpu/loops/iteration_function.h"
#include "compiler/cpu/loops/search.h"
#include "compiler/cpu/loops/unroll.h"
#include "compiler/cpu/plan/cost_model.h"
#include "compiler/cpu/target/target.h"
#include "compiler/support/budgets.h"
#include "compiler/support/control_flow.h"
#include "compiler/support/loop_facts.h"
#include "compiler/support/optimizer.h"
#include "compiler/support/stages.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool isWorthTrying(const LoopPartition& partition, const Tuning& tuning) {
  // Code that brings its own wide vectors has little to gain.
  const auto isWide = [](const Value* value) {
    return value->getType()->getPrimitiveSizeInBits() > 128;
  };
  const auto isStorable = [](const Value* value) { return value->getType()->isSingleValueType(); };
  return partition.ahead.size() >= tuning.minDistributedSize &&
         partition.ahead.size() <= kMaxDistributedSize && none_of(partition.ahead, isWide) &&
         all_of(partition.results, isStorable);
}

// LLVM's loop vectorizer needs no buffers where it can run whole iterations at once.
bool suitsLlvm(Loop& loop, const LoopPartition& partition, LoopFacts& facts) {
  const auto isUnknownToIt = [](Instruction* instruction) {
    return instruction->getType()->isVectorTy() ||
           (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction));
  };
  const auto allowsAnyOrder = [&](Instruction* instruction) {
    if (auto* store = dyn_cast<StoreInst>(instruction))
      return StridedAddress::of(store->getPointerOperand(), loop, facts).has_value();
    auto* variable = dyn_cast<PHINode>(instruction);
    if (variable == nullptr) return !instruction->mayReadOrWriteMemory();
    RecurrenceDescriptor reduction;
    return RecurrenceDescriptor::isReductionPHI(variable, &loop, reduction) &&
           !reduction.hasExactFPMath();
  };
  return loop.getNumBlocks() == 1 && none_of(partition.ahead, isUnknownToIt) &&
         all_of(partition.ordered, allowsAnyOrder);
}

// A vector goes into a branch if any of its lanes does.
void expectBranchesTaken(Function& iteration) {
  const PostDominatorTree postDominators(iteration);
  const DominatorTree dominators(iteration);
  const LoopInfo loops(dominators);
  for (BasicBlock& block : iteration) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch || branch->isUnconditional() || branch->hasMetadata(LLVMContext::MD_prof)) continue;
    if (const Loop* loop = loops.getLoopFor(&block); loop && loop->isLoopExiting(&block)) continue;

    const auto weight = [&](unsigned side) {
      return postDominators.dominates(branch->getSuccessor(side), &block) ? 1 : 4;
    };
    branch->setMetadata(
        LLVMContext::MD_prof,
        MDBuilder(iteration.getContext()).createBranchWeights(weight(0), weight(1)));
  }
}

bool promisesGain(const WorkItem& iteration, const PacketLayout& layout, const Target& target,
                  Optimizer& optimizer) {
  normalizeControlFlow(*iteration.function, optimizer);
  iteration.optimizations->run("row-unrolling", [&] {
    return unrollRowLoops(*iteration.function, iteration, layout, optimizer);
  });
  expectBranchesTaken(*iteration.function);
  const CostModel model(iteration, layout, target);
  const double alone = model.scalarCycles();
  const double ahead = model.cycles({1, 1, 1});
  if (raw_ostream* output = stageOutput("plan")) {
    *output << fmt::format("  an iteration: {:.2f} cycles, or {:.2f} ahead\n", alone, ahead);
  }
  const Tuning& tuning = target.tuning();
  return alone > (tuning.minDistributionSpeedUp * ahead) + tuning.cyclesHiddenByOrderedWork;
}

bool distributeLoop(Loop& loop, LoopFacts& facts, const WorkItem& item, const Target& target,
                    Optimizer& optimizer) {
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch()) return false;
  const unsigned maxTripCount = facts.maxTripCount(loop);
  if (maxTripCount != 0 && maxTripCount < target.tuning().minDistributedTripCount) return false;

  Instruction* before = loop.getLoopPreheader()->getTerminator();
  SCEVExpander expander(facts.evolution, "ahead");
  const SCEV* lastIteration = facts.evolution.getBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(lastIteration) || !expander.isSafeToExpandAt(lastIteration, before))
    return false;

  // This fails only within an endless loop.
  const PostDominatorTree postDominators(*item.function);
  if (!postDominators.dominates(loop.getExitBlock(), loop.getHeader())) return false;
  const LoopPartition partition = partitionLoop(loop, facts, postDominators);
  if (!isWorthTrying(partition, target.tuning()) || suitsLlvm(loop, partition, facts)) return false;

  const unsigned tripCount = facts.tripCount(loop);
  CallInst* call =
      writeIterationAhead(loop, partition, tripCount == 0 || tripCount % target.lanes() != 0);
  const WorkItem iteration = prepareIteration(*call, item, optimizer);
  const PacketLayout layout = layoutOfIterations(target.lanes(), target);
  if (!promisesGain(iteration, layout, target, optimizer)) {
    call->eraseFromParent();
    return false;
  }

  IRBuilder<> builder(before);
  Value* last = builder.CreateZExtOrTrunc(expander.expandCodeFor(lastIteration, nullptr, before),
                                          builder.getInt64Ty());
  expander.clear();
  runInBatches(loop, partition, last, *call, target.lanes());
  inlineIterations(*call, iteration, layout, target, optimizer);
  EliminateUnreachableBlocks(*item.function);
  return true;
}

bool vectorizeSearch(Loop& loop, LoopFacts& facts, const WorkItem& item, const Target& target,
                     Optimizer& optimizer) {
  const std::optional<Search> search = findSearch(loop, facts, target.tuning());
  if (!search) return false;

  CallInst* call = skipIdleIterations(loop, *search, facts);
  const WorkItem test = prepareIteration(*call, item, optimizer);
  inlineIterations(*call, test, layoutOfIterations(search->batch, target), target, optimizer);
  return true;
}

// Offers each loop to `rewrite` once, and counts those that it takes.
unsigned rewriteLoops(decltype(distributeLoop) rewrite, const WorkItem& item, const Target& target,
                      Optimizer& optimizer) {
  Function& function = *item.function;
  if (countLoops(function) > kMaxAnalyzedLoops || isIrreducible(function)) return 0;
  optimizer.run(function, "loop-simplify,lcssa");

  // Outer loops come first, and may take inner ones with them.
  std::optional<LoopFacts> facts(function);
  SmallVector<WeakVH> headers;
  for (const Loop* loop : facts->loops.getLoopsInPreorder()) {
    headers.emplace_back(loop->getHeader());
  }

  unsigned count = 0;
  for (Value* header : headers) {
    Loop* loop = header ? facts->loops.getLoopFor(cast<BasicBlock>(header)) : nullptr;
    if (loop == nullptr || loop->getHeader() != header) continue;
    if (!rewrite(*loop, *facts, item, target, optimizer)) continue;

    ++count;
    facts.reset();
    optimizer.run(function, "loop-simplify,lcssa");
    facts.emplace(function);
  }
  return count;
}

}  // namespace

unsigned distributeLoops(const WorkItem& item, const Target& target, Optimizer& optimizer) {
  const unsigned count = rewriteLoops(distributeLoop, item, target, optimizer);
  if (count != 0) optimizer.run(*item.function, "sccp,adce,simplifycfg,early-cse");
  return count;
}

unsigned vectorizeSearches(const WorkItem& item, const Target& target, Optimizer& optimizer) {
  const unsigned count = rewriteLoops(vectorizeSearch, item, target, optimizer);
  if (count != 0) optimizer.tidy(*item.function);
  return count;
}

}  // namespace heddle::compiler
