#include "compiler/cpu/memory/columns.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/support/address_space.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using ValueSet = SmallSetVector<const Value*, 32>;

// All that is computed from the group's place along `dimension`.
ValueSet dependentsOfPlace(const WorkItem& item, unsigned dimension) {
  ValueSet dependents;
  dependents.insert(item.function->getArg(kGroupId + dimension));
  dependents.insert(item.function->getArg(kOrigin + dimension));
  if (item.positions == Positions::Global)
    dependents.insert(item.function->getArg(kPosition + dimension));
  for (std::size_t next = 0; next < dependents.size(); ++next) {
    dependents.insert_range(dependents[next]->users());
  }
  return dependents;
}

}  // namespace

bool rereadsColumns(const WorkItem& item) {
  // Such kernels may show the order of their groups, or count on it.
  if (item.traits.ordersMemory || item.traits.callsHost) return false;

  const ValueSet byColumn = dependentsOfPlace(item, 0);
  const ValueSet byRow = dependentsOfPlace(item, 1);
  const LoopInfo loops{DominatorTree(*item.function)};
  bool rereads = false;
  for (const Instruction& instruction : instructions(*item.function)) {
    const auto* load = dyn_cast<LoadInst>(&instruction);
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    if (!load || !loop || load->getPointerAddressSpace() != kGlobalSpace) continue;

    const Value* pointer = load->getPointerOperand();
    if (!byColumn.contains(pointer) || loop->isLoopInvariant(pointer)) continue;
    if (byRow.contains(pointer)) return false;
    rereads = true;
  }
  return rereads;
}

}  // namespace heddle::compiler
