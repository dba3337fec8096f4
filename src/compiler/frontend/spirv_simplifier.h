// Debian 12's llvm-spirv, release 15, aborts on a few instructions of SPIR-V 1.4 and earlier. This
// rewrites them into equivalent instructions that it accepts.
#pragma once

#include "protocol/spirv.h"

namespace heddle::compiler {

// `module` must have passed validation.
void simplifySpirv(protocol::SpirvModule& module);

}  // namespace heddle::compiler
