// streaming-stores: makes the stores to a write-only buffer non-temporal. An ordinary store first
// reads its cache line from memory. If a launch moves more data than the caches hold, its output
// would not stay in them anyway, so that read is wasted.
//
//   out[i] = x;   ->   store x, &out[i], !nontemporal
//
// A non-temporal store needs an aligned address, which is tested at run time. It is also weakly
// ordered. So the kernel must have no atomic or volatile store that could publish the data too
// soon, and a fence drains the stores before the kernel returns. All other conditions here are
// heuristics that affect only speed.
//
// It loses if the stores leave cache lines partly written, or if the output is read again soon.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/cpu/analysis/address_motion.h"

namespace heddle::compiler {

// The accesses that touch new memory each time they run, in a launch that outgrows the caches.
using Streams = llvm::DenseSet<const llvm::Instruction*>;

Streams findStreams(AddressMotion& motion, std::uint64_t cacheBytes);

// Marks the stores that should bypass the caches as `nontemporal`. Returns their number.
unsigned markStreamingStores(const AddressMotion& motion, const Streams& streams);

}  // namespace heddle::compiler
