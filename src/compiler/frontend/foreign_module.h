// SPIR and the SPIR-V translator's output are LLVM IR, but not as Clang 22 writes it.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Gives the module Clang's target, conventions and kernel signatures. Handle parameters are
// recognized by the kernel's `kernel_arg_base_type` and `kernel_arg_type_qual`. Inside functions,
// handles stay pointers or integers, which linkBuiltins accepts. Throws InvalidInput.
void adoptForeignModule(llvm::Module& module);

}  // namespace heddle::compiler
