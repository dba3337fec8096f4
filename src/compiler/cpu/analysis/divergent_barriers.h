// In vector code, lanes that leave a divergent loop wait at its exit until the rest have left. That
// is wrong if they were on their way round an outer loop, to meet the rest at a barrier:
//
//   outer: inner: barrier(); if (l != 63) goto inner; ...; goto outer;
//
// A `goto` can make such loops of the single loop that the programmer sees, and so can LLVM.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"

namespace heddle::compiler {

// Whether a lane can leave a divergent loop and have its next barrier in that loop again. The item
// must have normalized control flow.
bool mayRejoinAtBarrier(const WorkItem& item, const PacketLayout& packet);

}  // namespace heddle::compiler
