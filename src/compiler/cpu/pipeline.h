#pragma once

#include "protocol/messages_generated.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Turns a linked spir64 program into native code, and uses the module up. A variant gets only its
// own kernel. Throws BuildError.
void compileToNative(llvm::Module& program, const protocol::RequestT& request,
                     protocol::ExecutableT& executable);

}  // namespace heddle::compiler
