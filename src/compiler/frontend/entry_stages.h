#pragma once

#include "protocol/messages_generated.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

// The first stages of every back end. They make the hidden kernels, check the program against the
// device's limits, and describe in `executable` the kernels that are to be compiled.
void findKernels(llvm::Module& program, const protocol::RequestT& request,
                 protocol::ExecutableT& executable);

}  // namespace heddle::compiler
