// Narrows accesses to components of vectors in shared memory.
//
//   t = load v; t.x = a; store t to v   ->   store a to &v.x
//
// Clang reads `v.xz` or `v[i]` by loading all of v, and assigns to it by storing all of v too.
// Other work-items may write the other components meanwhile. The store would undo their writes, and
// the load would be a data race, which later stages assume that no program has.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Outside private memory, loads and stores only the components that the program names.
void narrowComponentAccesses(llvm::Module& program);

// Clang loads v before it evaluates the index of `v[f()]`. This moves the load after the index. It
// is valid only on Clang's unoptimized output.
void loadAfterSubscripts(llvm::Module& module);

}  // namespace heddle::compiler
