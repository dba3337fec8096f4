#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler {

class Optimizer;

// segment-prefetching: where a loop reads one segment of an array after another, with their starts
// from a table, fetches ahead once for each. The processor falls behind by itself, since it
// mispredicts every end. A prefetch cannot fault, and the start must be safe to compute early.
unsigned prefetchSegments(llvm::Function& function, Optimizer& optimizer);

}  // namespace heddle::compiler
