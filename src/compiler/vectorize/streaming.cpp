#include "compiler/vectorize/streaming.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/backend/target.h"
#include "compiler/lowering/address_space.h"
#include "compiler/lowering/loop_facts.h"
#include "compiler/vectorize/shape_analysis.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

using Accesses = SmallVector<Instruction*>;

SmallMapVector<const Value*, Accesses, 4> accessesByBuffer(Function& item) {
  SmallMapVector<const Value*, Accesses, 4> buffers;
  for (Instruction& access : instructions(item)) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    if (pointer && pointer->getType()->getPointerAddressSpace() == kGlobalSpace)
      buffers[getUnderlyingObject(pointer)].push_back(&access);
  }
  return buffers;
}

// How often the launch makes `access`, each time to `bytes` new bytes. 0 if it may come back.
unsigned sweepsOf(Instruction& access, double bytes, LoopFacts& facts) {
  const Loop* loop = facts.loops.getLoopFor(access.getParent());
  if (loop == nullptr) return 1;

  const auto* step =
      dyn_cast_or_null<SCEVConstant>(facts.stepOf(getLoadStorePointerOperand(&access), *loop));
  if (step == nullptr || !loop->isOutermost() || step->getAPInt().abs().roundToDouble() < bytes)
    return 0;
  return facts.evolution.getSmallConstantMaxTripCount(loop);
}

}  // namespace

Streams findStreams(Function& item, const WorkItem& facts, const PassPlan& plan) {
  if (!facts.globalSize || plan.order[0] != 0) return {};
  const ControlFlow flow(item);
  const ShapeAnalysis shapes(item, flow, plan.layout, parameterShapes(facts, plan));
  LoopFacts loopFacts(item);
  const auto [width, height, depth] = *facts.globalSize;
  const double items = static_cast<double>(width) * height * depth;

  Streams streams;
  double total = 0;
  for (const auto& [buffer, accesses] : accessesByBuffer(item)) {
    double most = 0;
    for (Instruction* access : accesses) {
      const std::int64_t stride = shapes.of(getLoadStorePointerOperand(access)).offset(1);
      const double bytes = items * std::clamp<double>(stride, 0, 64);
      const unsigned sweeps = sweepsOf(*access, bytes, loopFacts);
      if (sweeps != 0) streams.insert(access);
      most = std::max(most, bytes * sweeps);
    }
    total += most;
  }
  return total > static_cast<double>(Target::cacheBytes()) ? streams : Streams{};
}

bool markStreamingStores(Function& item, const WorkItem& facts, const PassPlan& plan,
                         const Streams& streams) {
  if (streams.empty() || facts.positions != Positions::Global) return false;
  const ControlFlow flow(item);
  const ShapeAnalysis shapes(item, flow, plan.layout, parameterShapes(facts, plan));
  const auto fills = [&](Instruction* access) {
    // Lanes leave a loop that sweeps only at the end of the data.
    const BasicBlock* block = access->getParent();
    return isa<StoreInst>(access) && streams.contains(access) &&
           shapes.of(getLoadStorePointerOperand(access)).isAffine() &&
           (shapes.isConvergent(block) || flow.loops().isLoopHeader(block));
  };

  LLVMContext& context = item.getContext();
  MDNode* mark =
      MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1)));
  bool found = false;
  for (const auto& [buffer, accesses] : accessesByBuffer(item)) {
    const auto* argument = dyn_cast<Argument>(buffer);
    if (argument == nullptr || !argument->hasNoAliasAttr() || !all_of(accesses, fills)) continue;
    for (Instruction* store : accesses) {
      store->setMetadata(LLVMContext::MD_nontemporal, mark);
    }
    found = true;
  }
  return found;
}

}  // namespace heddle::compiler
