// An ordinary store first reads its cache line from memory. Where a launch moves more than the
// caches hold, its output would not stay in them anyway, so that read is a waste.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/vectorize/plan.h"

namespace heddle::compiler {

// The accesses that meet new memory each time, in a launch that outgrows the caches.
using Streams = llvm::DenseSet<const llvm::Instruction*>;

Streams findStreams(llvm::Function& item, const WorkItem& facts, const PassPlan& plan,
                    std::uint64_t cacheBytes);

// Marks the stores that should bypass the caches as `nontemporal`. Returns their number.
unsigned markStreamingStores(llvm::Function& item, const WorkItem& facts, const PassPlan& plan,
                             const Streams& streams);

}  // namespace heddle::compiler
