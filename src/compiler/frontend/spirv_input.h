// SPIR-V as an input of a build. The reader itself is in spirv/.
#pragma once

#include <memory>
#include <span>

#include "protocol/messages_generated.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Applies the request's specialization constants. Throws BuildError.
std::unique_ptr<llvm::Module> readSpirv(std::span<const std::uint8_t> bytes,
                                        llvm::LLVMContext& context,
                                        const protocol::RequestT& request);

}  // namespace heddle::compiler
