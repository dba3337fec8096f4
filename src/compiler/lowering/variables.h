#pragma once

#include "protocol/messages_generated.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

// Hides every symbol but the program-scope variables that kernels can write, and lists those in
// `executable`. A variant has none of its own: it uses those of the first executable.
void bindVariables(llvm::Module& program, const protocol::VariantT* variant,
                   protocol::ExecutableT& executable);

// Throws BuildError if the program still uses a variable that it only declares.
void requireVariables(const llvm::Module& program);

}  // namespace heddle::compiler
