// atomic-privatization: atomic updates of a buffer that the kernel uses for nothing else, such as a
// histogram. A thread collects them in a ledger of its own, and cores no longer fight over the
// buffer's cache lines.
//
// Nobody can tell when the updates happen if they are all one commutative operation on integers, no
// result is used, and nothing else reaches the buffer during the launch. The ledger only applies
// updates to elements that the kernel named, so the buffer may be shorter than it.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

struct PrivatizedBuffer {
  unsigned argument;
  // Marks the updates, and survives their vectorization.
  llvm::SyncScope::ID mark;
  llvm::AtomicRMWInst::BinOp operation;
  llvm::Type* type;
  bool hasFewPlaces;
};

// The item's buffers must be disjoint, and out of the reach of the host and other kernels.
std::vector<PrivatizedBuffer> markPrivatizedAtomics(const WorkItem& item);

// The ledgers are settled before `loops` returns.
void privatizeAtomics(llvm::Function& loops, llvm::ArrayRef<PrivatizedBuffer> privatized);

}  // namespace heddle::compiler
