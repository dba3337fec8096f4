// Clang assigns to `v.xz` or `v[i]` by loading v, changing it and storing all of it. That would undo
// what another work-item has written to the other components meanwhile.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Outside private memory, stores only the components that such an assignment names.
void narrowComponentStores(llvm::Module& program);

}  // namespace heddle::compiler
