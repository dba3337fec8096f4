// Keeps LLVM 22's passes from the transformations that they get wrong.
#pragma once

namespace llvm {
class PassInstrumentationCallbacks;
}

namespace heddle::compiler {

// Each build must call this anew.
void avoidPassFaults(llvm::PassInstrumentationCallbacks& callbacks);

}  // namespace heddle::compiler
