// Compiles OpenCL C and C++ for OpenCL with Clang.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

#include "protocol/messages_generated.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Returns unoptimized spir64 IR. Adds to the reply's log and probes. Throws BuildError.
std::unique_ptr<llvm::Module> compileSource(llvm::StringRef source, llvm::LLVMContext& context,
                                            const protocol::RequestT& request,
                                            protocol::ReplyT& reply);

}  // namespace heddle::compiler
