// Every kind of input becomes spir64 IR as Clang 22 writes it.
#pragma once

#include <memory>

#include "protocol/messages_generated.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Links the request's inputs into one module. Adds to the reply's log and probes. Throws
// BuildError.
std::unique_ptr<llvm::Module> loadProgram(llvm::LLVMContext& context,
                                          const protocol::RequestT& request,
                                          protocol::ReplyT& reply);

}  // namespace heddle::compiler
