// atomic-privatization: redirects the atomic updates of a buffer that the kernel uses for nothing
// else, such as a histogram, to a private copy for each thread. Cores then no longer contend for
// the buffer's cache lines. The copy covers the buffer's start; other updates stay atomic.
//
//   for (groups) atomic_add(&h[i], x);
//   ->   for (groups) copy[i] += x;
//        for (j...) if (copy[j] != 0) atomic_add(&h[j], copy[j]);
//
// The delay cannot be observed if all updates are the same commutative integer operation, no result
// is used, and nothing else accesses the buffer during the launch. Only elements that the kernel
// updated are merged, so the buffer may be shorter than the copy.
//
// It may lose if a run of groups makes too few updates to pay for clearing and scanning the copy.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/cpu/item/work_item.h"

namespace heddle::compiler {

struct PrivatizedBuffer {
  unsigned argument;
  // This synchronization scope tags the buffer's updates, and survives their vectorization.
  llvm::SyncScope::ID mark;
  llvm::AtomicRMWInst::BinOp operation;
  llvm::Type* type;
  // All updates are at constant offsets, so the copy is only one cache line long.
  bool hasFewPlaces;
};

// Tags the updates that can be privatized. The item's buffers must be disjoint, and neither the
// host nor another kernel may access them during the launch.
std::vector<PrivatizedBuffer> markPrivatizedAtomics(const WorkItem& item);

// Redirects the tagged updates. The private copies are merged before `loops` returns.
void privatizeAtomics(llvm::Function& loops, llvm::ArrayRef<PrivatizedBuffer> privatized);

}  // namespace heddle::compiler
