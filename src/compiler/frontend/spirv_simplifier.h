// Debian 12's translator, release 15, aborts on a few instructions of SPIR-V 1.4 and before. This
// says the same with instructions that it reads.
#pragma once

#include "protocol/spirv.h"

namespace heddle::compiler {

// The module is valid.
void simplifySpirv(protocol::SpirvModule& module);

}  // namespace heddle::compiler
