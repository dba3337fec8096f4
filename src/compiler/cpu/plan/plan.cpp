#include "compiler/cpu/plan/plan.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/cpu/item/waiting.h"
#include "compiler/lowering/real_calls.h"

namespace heddle::compiler {

using namespace llvm;

bool mustBeScalar(const WorkItem& item, const Tuning& tuning) {
  if (item.traits.usesSubGroups) return false;
  if (!item.optimizations->allows("vectorization")) return true;
  const auto& global = item.globalSize;
  const bool isAlone = (item.groupSize && volume(*item.groupSize) == 1) ||
                       (global && (*global)[0] * (*global)[1] * (*global)[2] == 1);
  return isAlone || hasLargePrivateArrays(*item.function, tuning) || waitsForOthers(*item.function);
}

std::uint64_t privateSize(const Function& function) {
  std::uint64_t size = 0;
  for (const Instruction& instruction : instructions(function)) {
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) {
      size += variable->getAllocationSize(function.getDataLayout()).value_or(TypeSize::getZero());
    }
  }
  return size;
}

bool hasLargePrivateArrays(const Function& item, const Tuning& tuning) {
  std::uint64_t size = privateSize(item);
  for (const Function* callee : realCallees(item)) {
    size += privateSize(*callee);
  }
  return size > tuning.maxVectorizedPrivateSize;
}

}  // namespace heddle::compiler
