#include "compiler/cpu/workgroup/lockstep.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/analysis/aliasing.h"
#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/cpu/item/work_item.h"
#include "compiler/support/control_flow.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

SmallVector<MemoryObject, 2> objectsOf(const Instruction& access) {
  if (isa<FenceInst>(access)) return {};
  if (const auto location = MemoryLocation::getOrNone(&access))
    return {MemoryObject::of(location->Ptr)};

  // Masked accesses, gathers, scatters and block copies are intrinsics.
  SmallVector<MemoryObject, 2> objects;
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&access)) {
    for (const Value* argument : intrinsic->args()) {
      if (argument->getType()->isPtrOrPtrVectorTy()) objects.push_back(MemoryObject::of(argument));
    }
  }
  // Any other call may reach all memory.
  if (objects.empty()) objects.emplace_back();
  return objects;
}

// What the code between some barriers does to memory.
struct Effects {
  void add(const Instruction& instruction) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    const bool isHint = intrinsic && (intrinsic->isAssumeLikeIntrinsic() ||
                                      intrinsic->getIntrinsicID() == Intrinsic::prefetch);
    if (isHint || !instruction.mayWriteToMemory()) return;

    for (const MemoryObject& object : objectsOf(instruction)) {
      if (!is_contained(written, object)) written.push_back(object);
    }
    synchronizes |= instruction.isAtomic() || instruction.isVolatile() ||
                    (isa<CallInst>(instruction) && !intrinsic);
  }

  bool mayChange(const MemoryObject& read) const {
    if (read.space == kConstantSpace) return false;
    if (read.isBuffer()) return synchronizes;
    // Another group may write it.
    if (synchronizes && (read.space == kGlobalSpace || read.space == kGenericSpace)) return true;
    return any_of(written, [&](const MemoryObject& object) { return mayAlias(object, read); });
  }

  SmallVector<MemoryObject, 4> written;
  bool synchronizes = false;
};

// The loads that may find another value in a later packet.
DenseSet<const Instruction*> findUnstableLoads(const Function& packet) {
  // A stretch of straight-line code is named by the block or the barrier that starts it. Stretches
  // that run on into each other with no barrier between them form one interval.
  EquivalenceClasses<const Value*> intervals;
  SmallVector<std::pair<const Instruction*, const Value*>> accesses;
  for (const BasicBlock& block : packet) {
    const Value* start = &block;
    for (const Instruction& instruction : block) {
      if (primitiveOf(instruction) == Primitive::Barrier) {
        start = &instruction;
      } else if (instruction.mayReadOrWriteMemory()) {
        accesses.emplace_back(&instruction, start);
      }
    }
    for (const BasicBlock* next : successors(&block)) {
      intervals.unionSets(start, next);
    }
  }

  DenseMap<const Value*, Effects> effects;
  for (const auto [access, start] : accesses) {
    effects[intervals.getOrInsertLeaderValue(start)].add(*access);
  }

  DenseSet<const Instruction*> unstable;
  for (const auto [access, start] : accesses) {
    if (access->hasMetadata(LLVMContext::MD_invariant_load)) continue;
    const Effects& around = effects[intervals.getLeaderValue(start)];
    if (any_of(objectsOf(*access),
               [&](const MemoryObject& read) { return around.mayChange(read); }))
      unstable.insert(access);
  }
  return unstable;
}

}  // namespace

std::optional<Lockstep> findLockstep(Function& packet) {
  std::vector<Shape> parameters(kFirstArgument, Shape::uniform());
  std::fill_n(parameters.begin(), kLocalSize, Shape::varying());
  // The work-group functions hand running totals from packet to packet there.
  parameters[kScratch] = Shape::varying();

  const ControlFlow flow(packet);
  const ShapeAnalysis shapes(packet, flow, {.lanes = 2}, parameters, findUnstableLoads(packet));

  Lockstep lockstep;
  for (const BasicBlock& block : packet) {
    const bool isConvergent = shapes.isConvergent(&block);
    if (isConvergent && block.hasNPredecessorsOrMore(2)) lockstep.joins.insert(&block);
    for (const Instruction& instruction : block) {
      if (primitiveOf(instruction) == Primitive::Barrier && !isConvergent) return std::nullopt;
      if (shapes.of(&instruction).isUniform()) lockstep.shared.insert(&instruction);
    }
  }
  return lockstep;
}

}  // namespace heddle::compiler
