#pragma once

#include "compiler/support/optimizations.h"
#include "protocol/messages_generated.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// Makes the function that the library launches, as protocol/nvptx_abi.h says, and completes the
// description. `kernel` must have been through inlineCalls.
//
// no-alias: a buffer that nothing else reaches, and that the kernel only reads, cannot change while
// it runs. One that it writes is promised to LLVM only in a kernel without barriers or fences,
// since LLVM would take other work-items for something else that reaches it.
//
// regrouping: a kernel that cannot see its groups tests each thread against the range, so that the
// library may choose any blocks.
llvm::Function& makeEntry(llvm::Function& kernel, const protocol::VariantT* variant,
                          protocol::KernelT& description, Optimizations& optimizations);

}  // namespace heddle::compiler
