#include "compiler/cpu/workgroup/lockstep.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/analysis/shape_analysis.h"
#include "compiler/cpu/item/work_item.h"
#include "compiler/support/address_space.h"
#include "compiler/support/control_flow.h"
#include "compiler/support/primitives.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// An address space, and the parameter that an address derives from, if that is known.
using Location = std::pair<unsigned, const Argument*>;

constexpr Location kAnywhere{kGenericSpace, nullptr};

SmallVector<Location, 2> locationsOf(const Instruction& access) {
  const auto locate = [](const Value* pointer) {
    return Location(pointer->getType()->getPointerAddressSpace(),
                    dyn_cast<Argument>(getUnderlyingObject(pointer, 0)));
  };
  if (isa<FenceInst>(access)) return {};
  if (const auto location = MemoryLocation::getOrNone(&access)) return {locate(location->Ptr)};

  // Masked accesses, gathers, scatters and block copies.
  SmallVector<Location, 2> locations;
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&access)) {
    for (const Value* argument : intrinsic->args()) {
      if (argument->getType()->isPtrOrPtrVectorTy()) locations.push_back(locate(argument));
    }
  }
  if (locations.empty()) locations.push_back(kAnywhere);
  return locations;
}

bool mayOverlap(const Location& first, const Location& second) {
  if (first.first == kGenericSpace || second.first == kGenericSpace) return true;
  if (first.first != second.first) return false;
  // Two buffer arguments may be one buffer.
  return first.first == kGlobalSpace || !first.second || !second.second ||
         first.second == second.second;
}

// What the code between some barriers does to memory.
struct Effects {
  void add(const Instruction& instruction) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    const bool isHint = intrinsic && (intrinsic->isAssumeLikeIntrinsic() ||
                                      intrinsic->getIntrinsicID() == Intrinsic::prefetch);
    if (isHint || !instruction.mayWriteToMemory()) return;

    written.insert_range(locationsOf(instruction));
    synchronizes |= instruction.isAtomic() || instruction.isVolatile() ||
                    (isa<CallInst>(instruction) && !intrinsic);
  }

  bool mayChange(const Location& read) const {
    const auto [space, parameter] = read;
    if (space == kConstantSpace) return false;
    if (space == kGlobalSpace && parameter != nullptr) return synchronizes;
    // Another group may write it.
    if (synchronizes && (space == kGlobalSpace || space == kGenericSpace)) return true;
    return any_of(written, [&](const Location& location) { return mayOverlap(location, read); });
  }

  SmallSetVector<Location, 4> written;
  bool synchronizes = false;
};

// The loads that may find another value in a later pass.
DenseSet<const Instruction*> findUnstableLoads(const Function& packet) {
  // Straight code is named by the block or the barrier that starts it. What runs on into other code
  // with no barrier between is in one class with it.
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
    if (any_of(locationsOf(*access), [&](const Location& read) { return around.mayChange(read); }))
      unstable.insert(access);
  }
  return unstable;
}

}  // namespace

std::optional<Lockstep> findLockstep(Function& packet) {
  std::vector<Shape> parameters(kFirstArgument, Shape::uniform());
  std::fill_n(parameters.begin(), kLocalSize, Shape::varying());
  // The library hands running totals from pass to pass there.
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
