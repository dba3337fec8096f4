// Loop unrolling. These functions only choose the loops and LLVM's unroller does the rest, so they
// have no preconditions of their own. The price is code size and build time, which the limits in
// support/budgets.h bound.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizer;
struct PacketLayout;
struct WorkItem;

// `#pragma unroll` is advice for a GPU, and would have LLVM unroll without bounds. Clang's pragma
// for vectors would let it reorder a sum.
void dropLoopPragmas(llvm::Function& item);

// unrolling: fully unrolls loops with a known trip count where that lets an array live in registers
// or, in a hot kernel, makes indices and strides constant. That includes loops
// with early exits and a small maximum trip count. Returns the number of loops.
//
//   for (i = 0; i < 2; ++i) t[i] = f(i);   ->   t0 = f(0); t1 = f(1);
unsigned unrollShortLoops(llvm::Function& item, bool isHot, Optimizer& optimizer);

// row-unrolling: partly unrolls a loop in which each lane reads along a row of its own, so that the
// loads of several iterations become one AccessGroup. Returns the number of loops.
//
//   for (j...) use(row[j]);   ->   for (j...; j += 16) { use(row[j]); ... use(row[j + 15]); }
unsigned unrollRowLoops(llvm::Function& function, const WorkItem& item, const PacketLayout& packet,
                        Optimizer& optimizer);

}  // namespace heddle::compiler
