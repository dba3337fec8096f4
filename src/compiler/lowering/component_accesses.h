// Clang reads `v.xz` or `v[i]` by loading all of v, and assigns to it by storing all of v too.
// Other work-items may write the other components meanwhile. The store would undo that, and the
// load would be a data race, which later stages assume that no program has.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Outside private memory, loads and stores only the components that the program names.
void narrowComponentAccesses(llvm::Module& program);

// Clang loads v before it evaluates the index of `v[f()]`. This moves the load after it. Only for
// Clang's unoptimized output.
void loadAfterSubscripts(llvm::Module& module);

}  // namespace heddle::compiler
