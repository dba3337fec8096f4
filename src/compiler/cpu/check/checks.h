// Instruments a kernel for checked mode. It calls the library before each access and each barrier,
// as protocol/cpu/check_abi.h describes.
//
//   x = *p;   ->   x = *check(site, p, origin of p);
//
// The library returns the address to use, so a bad access goes to harmless memory and control flow
// stays as it is.
#pragma once

#include "protocol/executable_generated.h"

namespace llvm {
class Function;
}

namespace heddle::compiler {

// `kernel` must have been through prepareChecks and inlineCalls. Fills in `description.checks`.
void addChecks(llvm::Function& kernel, protocol::KernelT& description);

}  // namespace heddle::compiler
