// Gives a spir64 program the bodies of the built-in functions that it calls.
#pragma once

#include <string_view>

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Afterwards every built-in that `program` calls is an internal function, written in terms of
// builtins/primitives.h and LLVM's intrinsics, and no `target("spirv.*")` type is left. A function
// that the program defines is kept, and one that nobody defines stays a declaration. Where the
// library has a function with `family` before its name, that one is taken.
void linkBuiltins(llvm::Module& program, std::string_view family = "");

}  // namespace heddle::compiler
