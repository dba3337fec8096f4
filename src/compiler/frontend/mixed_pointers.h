#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// For the C++ lvalue `c ? variable : reference`, Clang emits a phi of pointers to different address
// spaces, which is not valid IR. This makes such phis generic, and leaves valid IR as it is.
void repairMixedPointers(llvm::Module& module);

// A function returns a struct through a private pointer, but `new (p) S(make())` passes it any. If
// the linked program has such a call, this makes all those pointers generic.
void makeResultsGeneric(llvm::Module& program);

// Clang takes an array that a closure holds for private, wherever the closure lies. Once calls are
// inlined, this keeps such pointers generic.
void undoFalseCastsToPrivate(llvm::Module& program);

}  // namespace heddle::compiler
