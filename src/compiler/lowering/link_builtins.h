// Gives a spir64 program the bodies of the built-in functions that it calls.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Afterwards every built-in that `program` calls is an internal function, written in terms of
// builtins/primitives.h and LLVM's intrinsics, and no `target("spirv.*")` type is left. A function
// that the program defines is kept, and one that nobody defines stays a declaration.
void linkBuiltins(llvm::Module& program);

}  // namespace heddle::compiler
