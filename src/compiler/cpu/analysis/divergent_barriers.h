// Vector code is wrong if lanes that should meet at a barrier come to it at different times. Some
// may leave a divergent loop, to come back round an outer one. Or they may take a back edge while
// the others go on to the barrier:
//
//   outer: inner: barrier(); if (l != 63) goto inner; ...; goto outer;
//   top: if (count-- > 0) goto top; barrier(); ...; goto top;
//
// A `goto` can make such loops of the single loop that the programmer sees, and so can LLVM.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"

namespace heddle::compiler {

// The item must have normalized control flow.
bool mayRejoinAtBarrier(const WorkItem& item, const PacketLayout& packet);

}  // namespace heddle::compiler
