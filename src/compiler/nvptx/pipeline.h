#pragma once

#include "protocol/messages_generated.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Compiles a linked spir64 program for NVIDIA's GPUs, or the one kernel that the request's variant
// names. It consumes the module. Throws BuildError.
void compileToPtx(llvm::Module& program, const protocol::RequestT& request,
                  protocol::ExecutableT& executable);

}  // namespace heddle::compiler
