// guard-trimming: keeps the group loops away from the work-items that a kernel's first tests turn
// away.
//
//   for (x = begin; x < end; ++x) if (x > k && x < n) f(x);
//   ->   for (x = max(begin, k + 1); x < min(end, n); ++x) if (x > k && x < n) f(x);
//
// Safe because such a work-item returns before it has any effect, and the limit is computed from
// the launch's sizes and arguments alone, by instructions that cannot trap. The tests stay in the
// kernel. It needs positions that are global ids, which are never negative and have no group to
// wait for.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

// Only work-items for which `position[dimension] PREDICATE limit` holds do anything.
struct GuardBound {
  unsigned dimension;
  llvm::CmpInst::Predicate predicate;
  // A value of the item's function.
  llvm::Value* limit;

  bool isUpper() const {
    return llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate);
  }

  // Writes the first position, or the one after the last, as an i32. `arguments` are the item's.
  llvm::Value* write(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> arguments) const;
};

std::vector<GuardBound> findGuardBounds(const WorkItem& item);

}  // namespace heddle::compiler
