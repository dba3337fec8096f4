// streaming-stores: an ordinary store first reads its cache line from memory. Where a launch moves
// more than the caches hold, its output would not stay in them anyway, so that read is a waste.
//
// A store that bypasses the caches needs an aligned address, which is tested at run time. Other
// cores may see it late. So the kernel must have no atomic or volatile store that could announce it
// too soon, and a fence drains it before the kernel returns. All else here is a guess that only
// affects speed.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/cpu/analysis/address_motion.h"

namespace heddle::compiler {

// The accesses that meet new memory each time, in a launch that outgrows the caches.
using Streams = llvm::DenseSet<const llvm::Instruction*>;

Streams findStreams(AddressMotion& motion, std::uint64_t cacheBytes);

// Marks the stores that should bypass the caches as `nontemporal`. Returns their number.
unsigned markStreamingStores(const AddressMotion& motion, const Streams& streams);

}  // namespace heddle::compiler
