// gather-coalescing: a loop may walk through a string or a row that begins elsewhere in each lane,
// which takes a gather in each step. Fetching 16 bytes for each lane costs no more, and serves
// several steps.
//
//   for (i...) use(p[i]);   ->   for (i...) { if (i % 16 == 0) w = load16(p + i); use(next(w)); }
//
// The load must run once in every step, and its address must advance by its size from a base that
// the loop leaves alone. Narrow addressing makes that true of the whole address if it is of the low
// 32 bits. Nothing in the loop may write what is fetched or synchronize (canReadAhead). A fetch
// that would reach into the next page is not used, and its lane loads each element.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"

namespace heddle::compiler {

// Returns the number of walks.
unsigned coalesceGathers(llvm::Function& function, const WorkItem& item,
                         const PacketLayout& packet);

}  // namespace heddle::compiler
