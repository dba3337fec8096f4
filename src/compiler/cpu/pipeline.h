#pragma once

#include "protocol/messages_generated.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Turns a linked spir64 program into native code, and uses the module up. `executable` comes with
// the declared half of each kernel that is wanted; the rest is filled in. Throws BuildError.
void compileToNative(llvm::Module& program, const protocol::RequestT& request,
                     protocol::ExecutableT& executable);

}  // namespace heddle::compiler
