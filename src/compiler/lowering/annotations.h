#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Removes what the attributes `annotate` and `used` leave in a module. They are meant for other
// tools, and would look like real uses of the functions and variables that they name.
void dropAnnotations(llvm::Module& program);

}  // namespace heddle::compiler
