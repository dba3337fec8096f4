// These only choose loops, and LLVM's unroller does the rest, so they have no preconditions of
// their own. Each returns the number of loops.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizer;
struct PacketLayout;
struct WorkItem;

// `#pragma unroll` is advice for a GPU, and would have LLVM unroll without bounds.
void dropUnrollPragmas(llvm::Function& item);

// unrolling: unrolls whole loops of a known length where that turns an array into registers, or in
// a hot kernel, indices and strides into constants. There it also unrolls searches of a few steps.
unsigned unrollShortLoops(llvm::Function& item, bool isHot, Optimizer& optimizer);

// row-unrolling: where each lane walks along a row of its own, takes several steps at once, so that
// the loads become an AccessGroup.
unsigned unrollRowLoops(llvm::Function& function, const WorkItem& item, const PacketLayout& packet,
                        Optimizer& optimizer);

}  // namespace heddle::compiler
