#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// For the C++ lvalue `c ? variable : reference`, Clang emits a phi of pointers to different address
// spaces, which is not valid IR. This makes such phis generic, and leaves valid IR as it is.
void repairMixedPointers(llvm::Module& module);

}  // namespace heddle::compiler
