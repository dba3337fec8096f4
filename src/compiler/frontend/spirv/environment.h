// Checks that a module is one for this device, before anything is translated.
#pragma once

#include "compiler/frontend/spirv/index.h"

namespace heddle::compiler::spirv {

// Throws unless Heddle accepts the module's version, models, extensions and capabilities.
void requireEnvironment(const protocol::SpirvModule& module, const Index& index);

// Has SPIRV-Tools parse the module, unless it has a capability that is newer than their grammar.
void requireSyntax(const protocol::SpirvModule& module, const Index& index);

}  // namespace heddle::compiler::spirv
