// gather-coalescing: a loop that reads through a different string or row in each lane needs a
// gather in every iteration. Fetching 16 bytes per lane costs no more, and serves several
// iterations from registers.
//
//   for (i...) use(p[i]);   ->   for (i...) { if (i % 16 == 0) w = load16(p + i); use(next(w)); }
//
// The load must run once in every iteration, and its address must advance by its size from a
// loop-invariant base. With narrow addressing it is enough that the low 32 bits do so. Nothing in
// the loop may write the fetched bytes or synchronize (see canReadAhead). A fetch that would cross
// into the next page could fault, so that lane loads each element instead.
//
// It may lose on loops that end after very few iterations.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"

namespace heddle::compiler {

// Returns the number of loads that it rewrote.
unsigned coalesceGathers(llvm::Function& function, const WorkItem& item,
                         const PacketLayout& packet);

}  // namespace heddle::compiler
