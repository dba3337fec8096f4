// boundary-versioning: specializes a work-item for packets in the interior of the data. There all
// lanes take `if (x < width)` alike, `clamp(x, 0, last)` is x, and `id / width` is the same row in
// all lanes, so the packet needs no masks and no gathers. If an assumption fails at run time, the
// packet gives up, and masked packets of the unchanged code run in its place.
//
//   if (x < width) use(p[min(x + 1, last)]);
//   ->   if (agree(x < width)) { expect(x + 1 <= last); use(p[x + 1]); }
//
// Three primitives state the assumptions:
//
//   agree(condition)   returns the condition, and gives up unless it is the same in all lanes
//   expect(condition)  gives up unless the condition holds in all lanes
//   first(value)       returns the value of the vector's first lane
//
// Running the work-items again is safe if each test comes before the first use of what it assumes,
// and before any lane has had a side effect outside its private memory. A kernel with barriers is
// never rewritten. It loses if most packets touch a boundary, since those start twice.
#pragma once

#include "compiler/cpu/analysis/packet_layout.h"

namespace heddle::compiler {

class Optimizer;

// Returns the number of assumptions.
unsigned versionForInterior(llvm::Function& item, const WorkItem& facts, const PacketLayout& layout,
                            Optimizer& optimizer);

}  // namespace heddle::compiler
