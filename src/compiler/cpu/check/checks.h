// Makes a kernel show the library each access and each barrier before it happens, as
// protocol/cpu/check_abi.h describes. The library answers with the address to use, so a bad access
// goes to harmless memory and control flow stays as it is.
#pragma once

#include "protocol/executable_generated.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// `kernel` went through prepareChecks and has all calls inlined. Fills in `description.checks`.
void addChecks(llvm::Function& kernel, protocol::KernelT& description);

}  // namespace heddle::compiler
