// Programs write an empty `asm` statement to stop an optimization. It has no instructions, so it
// means the same on any processor.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Replaces each such statement. An output gets the input that it is tied to, and a "memory" clobber
// becomes a compiler-only fence.
void replaceEmptyAssembly(llvm::Module& module);

}  // namespace heddle::compiler
