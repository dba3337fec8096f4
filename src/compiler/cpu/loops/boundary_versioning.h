#pragma once

#include "compiler/cpu/analysis/packet_layout.h"

namespace heddle::compiler {

class Optimizer;

// boundary-versioning: rewrites `item` for passes that lie away from every edge: where all lanes
// take `if (x < width)` alike, `clamp(x, 0, last)` is x, and `id / width` is one row. Such a pass
// needs no masks and no gathers. If an assumption fails it gives up, and partial passes of the
// unchanged code run in its place.
//
// That is safe if each test comes before the first use of what it assumes, and before any lane has
// had an effect outside its private memory. A kernel with barriers is never rewritten. Returns the
// number of assumptions, which three primitives state:
//
//   agree(condition)   is the condition, and gives up unless it is the same in all lanes
//   expect(condition)  gives up unless it holds in all lanes
//   first(value)       is the value of the part's first lane
unsigned versionForInterior(llvm::Function& item, const WorkItem& facts, const PacketLayout& plan,
                            Optimizer& optimizer);

}  // namespace heddle::compiler
