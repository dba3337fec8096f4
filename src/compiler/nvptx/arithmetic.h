#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Gives the GPU's quick forms to the divisions and square roots of floats that the program has not
// asked to be correctly rounded. Clang marks those with the error that OpenCL allows. This must run
// before the built-ins are linked.
void useApproximations(llvm::Module& program);

}  // namespace heddle::compiler
