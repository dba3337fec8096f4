#include "compiler/cpu/workgroup/saved_values.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

#include "compiler/support/budgets.h"
#include "compiler/support/optimizations.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Returns the saved values that reach `value` through phis alone.
SmallVector<Instruction*> sourcesOf(Instruction* value, const SavedValues& values) {
  SmallVector<Instruction*> sources;
  SmallSetVector<PHINode*, 4> phis;
  if (auto* phi = dyn_cast<PHINode>(value)) phis.insert(phi);
  for (std::size_t next = 0; next < std::min(phis.size(), kMaxPhisBetween); ++next) {
    for (Value* input : phis[next]->incoming_values()) {
      if (values.contains(dyn_cast<Instruction>(input))) {
        sources.push_back(cast<Instruction>(input));
      } else if (auto* phi = dyn_cast<PHINode>(input)) {
        phis.insert(phi);
      }
    }
  }
  return sources;
}

EquivalenceClasses<Instruction*> findSharers(const SavedValues& values,
                                             Optimizations& optimizations) {
  EquivalenceClasses<Instruction*> sharers;
  // Maps the leader of each class to the barriers that any of its members is live across.
  SavedValues crossed = values;
  for (const auto& [value, barriers] : values) {
    sharers.insert(value);
    for (Instruction* source : sourcesOf(value, values)) {
      BitVector both = crossed[sharers.getOrInsertLeaderValue(source)];
      const BitVector& own = crossed[sharers.getLeaderValue(value)];
      if (both.anyCommon(own) || !optimizations.fires("slot-coalescing")) continue;
      both |= own;
      crossed[*sharers.unionSets(value, source)] = both;
    }
  }
  return sharers;
}

}  // namespace

DenseMap<Instruction*, std::uint64_t> placeSavedValues(const SavedValues& values,
                                                       std::uint64_t& memorySize,
                                                       Optimizations& optimizations) {
  const EquivalenceClasses<Instruction*> sharers = findSharers(values, optimizations);
  DenseMap<Instruction*, std::uint64_t> places;
  for (const auto& [value, barriers] : values) {
    Instruction* leader = sharers.getLeaderValue(value);
    if (!places.contains(leader)) {
      const std::uint64_t size = value->getDataLayout().getTypeAllocSize(value->getType());
      places[leader] = alignTo(memorySize, std::min<std::uint64_t>(PowerOf2Ceil(size), 64));
      memorySize = places[leader] + size;
    }
    places.try_emplace(value, places.lookup(leader));
  }
  return places;
}

}  // namespace heddle::compiler
