// Programs write an empty `asm` statement to stop an optimization. It has no instructions, so it
// means the same on any processor.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Replaces each one: an output gets the input that it is tied to, and a "memory" clobber becomes a
// fence for the compiler alone.
void replaceEmptyAssembly(llvm::Module& module);

}  // namespace heddle::compiler
