// The processor foresees only accesses that move through a page in order, at an even pace. A GPU
// kernel often jumps or pauses: a grid-stride loop, the tiles of a matrix, a transposition, a
// barrier.
#pragma once

#include "compiler/vectorize/streaming.h"

namespace llvm {
class CallInst;
}

namespace heddle::compiler {

class PassWriter;

// Asks ahead for what such an access will need in a later iteration, pass or group.
unsigned insertPrefetches(llvm::Function& item, const WorkItem& facts, const PassPlan& plan,
                          const Streams& streams, const Target& target);

// Writes one for each cache line that the lanes name, if their addresses are affine.
void writePrefetch(PassWriter& writer, llvm::CallInst& prefetch);

// Deals a burst of them out over the work that follows, since few misses can be on their way at
// once.
unsigned spreadPrefetches(llvm::Function& function);

}  // namespace heddle::compiler
